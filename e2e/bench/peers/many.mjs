// 1,000 tools on the TypeScript SDK.
import { z } from "zod";
import { serve } from "./serve.mjs";

const inputSchema = z.object({ a: z.number(), b: z.number() });

serve((server) => {
  for (let i = 0; i < 1000; i++) {
    server.registerTool(`add${i}`, { description: "Add two numbers.", inputSchema }, ({ a, b }) => ({
      content: [{ type: "text", text: String(a + b) }],
    }));
  }
});
