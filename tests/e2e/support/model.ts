/** A model on loopback that speaks Chat Completions and gives the replies that a test scripts. */

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const MODEL = "scripted-1";

export const call = (name, args) => ({ call: { name, arguments: JSON.stringify(args) } });
export const command = (command, more) => call("execute_command", { command, ...more });
export const read = (path) => call("read_file", { path });
export const edit = (path, ...pairs) =>
  call("replace_in_file", { path, edits: pairs.map(([old_text, new_text]) => ({ old_text, new_text })) });

/**
 * A reply is one part, or a list or generator of them: a text, a `call`, `{ reasoning }`, or a promise that holds the stream up.
 * `{ status, message, headers }` is a failure.
 */
export async function startModel(port = 0) {
  const replies = [];
  const requests = [];
  const server = createServer(async (request, response) => {
    if (request.url === "/v1/models") return response.end(JSON.stringify({ data: [{ id: MODEL }] }));
    if (request.url !== "/v1/chat/completions") return response.writeHead(404).end();
    requests.push({ ...(await json(request)), authorization: request.headers.authorization });
    const reply = replies.shift() ?? { status: 400, message: "The script has no more replies." };
    if (reply.status) {
      return response.writeHead(reply.status, reply.headers).end(JSON.stringify({ error: { message: reply.message } }));
    }
    await stream(response, typeof reply.next === "function" ? reply : [reply].flat(), requests.length);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    script: (...more) => replies.push(...more),
    /** The messages of the last request, as one text. */
    heard: () => JSON.stringify(requests.at(-1).messages),
  };
}

async function stream(response, parts, number) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  const send = (delta, finish_reason = null, usage) =>
    response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }], usage })}\n\n`);
  let calls = 0;
  for (const part of parts) {
    if (part instanceof Promise) await part;
    else if (typeof part === "string") send({ content: part });
    else if (part.reasoning) send({ reasoning_content: part.reasoning });
    else {
      const index = calls++;
      send({ tool_calls: [{ index, id: `call_${number}_${index}`, type: "function", function: part.call }] });
    }
  }
  const usage = {
    prompt_tokens: 4_000 + 900 * number,
    completion_tokens: 120,
    prompt_tokens_details: { cached_tokens: 3_000 },
  };
  send({}, calls > 0 ? "tool_calls" : "stop", usage);
  response.end("data: [DONE]\n\n");
}

/** A part that holds a reply up until `release`. */
export function pause() {
  let release = () => {};
  const held = new Promise((resolve) => {
    release = resolve;
  });
  return { held, release };
}
