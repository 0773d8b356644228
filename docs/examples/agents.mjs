// The OpenAI Agents SDK with kitrun's tools, over MCP.
//   npm install @openai/agents
//   TOKEN=$(kitrun token) node agents.mjs "What is 19 plus 23?"
import { Agent, MCPServerStreamableHttp, run, setTracingDisabled } from "@openai/agents";

setTracingDisabled(true); // or the SDK uploads a trace of each run

const kitrun = new MCPServerStreamableHttp({
  url: `${process.env.KITRUN_URL ?? "http://127.0.0.1:8467"}/mcp`,
  requestInit: { headers: { Authorization: `Bearer ${process.env.TOKEN}` } },
});
await kitrun.connect();
try {
  const agent = new Agent({ name: "Assistant", model: "gpt-4.1-mini", mcpServers: [kitrun] });
  console.log((await run(agent, process.argv[2])).finalOutput);
} finally {
  await kitrun.close();
}
