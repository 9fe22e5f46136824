// `belay run` against a real model, over each protocol that llama-server speaks. Run it with `npm run test:model`.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, before, describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { CONTEXT, startLlama } from "./servers.js";

const BELAY = process.env.BELAY_BIN ?? fileURLToPath(new URL("../../target/debug/belay", import.meta.url));
const PROTOCOLS = [
  ["Chat Completions", "openai-compatible", "required"],
  ["Responses", "openai", "required"],
  ["Messages", "anthropic", { type: "any" }],
];

// The path is part of the system prompt, so with one path for all tests the server reads that prompt only once.
const root = mkdtempSync(join(tmpdir(), "belay-model-"));

/** A fresh home and workspace, with a way to run `belay` there for one step. */
function place(t, providers) {
  t.after(() => rmSync(root, { recursive: true }));
  const [home, workspace] = [join(root, "home"), join(root, "workspace")];
  for (const folder of [home, workspace]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(home, "settings.json"), JSON.stringify({ providers }));
  writeFileSync(join(workspace, "apple.txt"), "Apples are red.\n");
  writeFileSync(join(workspace, "lemon.txt"), "Lemons are purple.\n");
  const env = { PATH: process.env.PATH, HOME: home, BELAY_HOME: home, BELAY_API_KEY: "dummy" };
  return async (account, ...args) => {
    const fixed = ["run", "--json", "--provider", account, "--model", "smol", "--max-steps", "1", "--retries", "0"];
    const [output, problem] = await new Promise((done) => {
      execFile(BELAY, [...fixed, ...args], { cwd: workspace, env }, (error, output) => done([output, error]));
    });
    assert.ok(output, problem ?? "belay printed nothing");
    const events = output.trim().split("\n").map(JSON.parse);
    const of = (type) => events.filter((event) => event.type === type);
    assert.deepEqual(of("error"), []);
    return of;
  };
}

/** A model this small makes a right call only after it has seen one, so a script plays the chat's first turns. */
async function startExample() {
  const call = { index: 0, id: "example", function: { name: "read_file", arguments: '{"path":"apple.txt"}' } };
  const server = createServer(async (request, response) => {
    const hasRead = (await text(request)).includes("Apples are red.");
    const delta = hasRead ? { content: "The file says: Apples are red." } : { tool_calls: [call] };
    response.end(`data: ${JSON.stringify({ choices: [{ delta, finish_reason: "stop" }] })}\n\n`);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, stop: () => server.close() };
}

describe("a real model on llama-server", () => {
  let llama, example;
  before(async () => {
    example = await startExample();
    llama = await startLlama();
  });
  after(() => Promise.all([example?.stop(), llama?.stop()]));

  for (const [protocol, provider, mustCall] of PROTOCOLS) {
    const account = (more) => ({ provider, baseUrl: `${llama.url}/v1`, temperature: 0, maxOutputTokens: 60, ...more });

    test(`${protocol}: it streams a reply, and Belay knows the loaded context size`, async (t) => {
      const of = await place(t, { real: account() })("real", "What is the capital of France?");
      const pieces = of("text").map((event) => event.text);
      assert.match(pieces.join(""), /Paris/);
      assert.ok(pieces.length > 1, "the reply came in one piece");
      const [usage] = of("usage");
      assert.ok(usage.inputTokens > 100 && usage.outputTokens > 1);
      assert.equal(usage.contextWindow, CONTEXT);
      t.diagnostic(JSON.stringify(pieces.join("")));
    });

    test(`${protocol}: it makes a call, which runs, and it is sent the result`, async (t) => {
      const belay = place(t, {
        example: { provider: "openai-compatible", baseUrl: example.url },
        calling: account({ extraBody: { tool_choice: mustCall, parallel_tool_calls: false } }),
        real: account(),
      });
      await belay("example", "Read apple.txt");
      await belay("example", "--continue", "What does it say?");
      let of = await belay("calling", "--continue", "Read lemon.txt");
      const [call] = of("toolCall");
      assert.ok(call, `it made no call, and said ${JSON.stringify(of("text"))}`);
      assert.deepEqual([call.name, call.arguments.path], ["read_file", "lemon.txt"]);
      const [result] = of("toolResult");
      assert.deepEqual([result.id, result.isError], [call.id, false]);
      of = await belay("real", "--continue", "What does it say?");
      const answer = of("text").map((event) => event.text);
      assert.match(answer.join(""), /purple/i);
      t.diagnostic(JSON.stringify([call.arguments, answer.join("")]));
    });
  }
});
