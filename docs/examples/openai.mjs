// The OpenAI API with kitrun's tools, over plain HTTP.
//   npm install openai
//   TOKEN=$(kitrun token) node openai.mjs "What is 19 plus 23?"
import OpenAI from "openai";

const url = process.env.KITRUN_URL ?? "http://127.0.0.1:8467";

/**
 * @param {string} path
 * @param {string} [body]
 */
function kitrun(path, body) {
  const headers = { Authorization: `Bearer ${process.env.TOKEN}`, "Content-Type": "application/json" };
  return fetch(url + path, body === undefined ? { headers } : { method: "POST", headers, body });
}

const listing = await kitrun("/tools?format=openai");
if (!listing.ok) throw new Error(await listing.text());
const tools = /** @type {OpenAI.ChatCompletionTool[]} */ (await listing.json());

const openai = new OpenAI();
/** @type {OpenAI.ChatCompletionMessageParam[]} */
const messages = [{ role: "user", content: process.argv[2] }];
for (;;) {
  const { message } = (await openai.chat.completions.create({ model: "gpt-4.1-mini", messages, tools })).choices[0];
  if (!message.tool_calls?.length) {
    console.log(message.content);
    break;
  }
  messages.push(message);
  for (const call of message.tool_calls.filter((call) => call.type === "function")) {
    // An error goes to the model too, which can then correct its arguments.
    const result = await kitrun(`/tools/${encodeURIComponent(call.function.name)}`, call.function.arguments);
    messages.push({ role: "tool", tool_call_id: call.id, content: await result.text() });
  }
}
