// A LangChain agent with kitrun's tools, over MCP.
//   npm install langchain @langchain/core @langchain/openai @langchain/mcp-adapters
//   TOKEN=$(kitrun token) node langchain.mjs "What is 19 plus 23?"
import { MCPAdapter } from "@langchain/mcp-adapters";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent } from "langchain";

const url = `${process.env.KITRUN_URL ?? "http://127.0.0.1:8467"}/mcp`;
const kitrun = new MCPAdapter({ servers: { kitrun: { url, headers: { Authorization: `Bearer ${process.env.TOKEN}` } } } });
try {
  const agent = createAgent({ model: new ChatOpenAI({ model: "gpt-4.1-mini" }), tools: await kitrun.listTools() });
  const { messages } = await agent.invoke({ messages: [{ role: "user", content: process.argv[2] }] });
  console.log(messages.at(-1)?.text);
} finally {
  await kitrun.close();
}
