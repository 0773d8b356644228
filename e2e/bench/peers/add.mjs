// The same tool as kitrun's, on the TypeScript SDK. The reload workload edits a copy of this file.
import { z } from "zod";
import { serve } from "./serve.mjs";

const inputSchema = z.object({ a: z.number(), b: z.number() });

serve((server) => {
  server.registerTool("add", { description: "Add two numbers.", inputSchema }, ({ a, b }) => ({
    content: [{ type: "text", text: String(a + b) }],
  }));
});
