/** A model on loopback that answers at once. It parses no request, so that a long one costs it next to nothing. */

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

export type Exchange = { askedAt: number; answeredAt: number; body: Buffer[] };

const event = (delta: object, finish_reason?: string) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
const DONE = "data: [DONE]\n\n";
let calls = 0;

export const words = (tokens: string[]) => tokens.map((content) => event({ content })).join("");

export function call(name: string, args: object) {
  const tool_calls = [{ index: 0, id: `call_${calls++}`, function: { name, arguments: JSON.stringify(args) } }];
  return event({ tool_calls }, "tool_calls") + DONE;
}

export async function startModel() {
  let answer: (exchange: Exchange) => Buffer | string | undefined = () => undefined;
  const server = createServer((request, response) => {
    // A peer's other requests, such as for counting tokens, are no steps.
    if (request.method !== "POST" || /:(countTokens|generateContent)/.test(request.url ?? ""))
      return void response.writeHead(404).end();
    const body: Buffer[] = [];
    request.on("data", (chunk) => body.push(chunk));
    request.on("end", () => {
      const exchange = { askedAt: performance.now(), answeredAt: 0, body };
      const reply = answer(exchange);
      exchange.answeredAt = performance.now();
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.end(reply ?? event({ content: "Done." }, "stop") + DONE);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    /** Where `reply` gives nothing, the model says that it is done. */
    answerWith(reply: typeof answer) {
      answer = reply;
    },
  };
}
