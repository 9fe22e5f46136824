// A server on standard input and output, written by hand so that it can misbehave. Its arguments name its quirks.
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const has = (quirk) => process.argv.includes(quirk);
const note = (file, line) => appendFileSync(file, `${line}\n`);
const text = (text) => ({ content: [{ type: "text", text }] });
let subscription;

function send(message) {
  if (has("noisy")) {
    process.stdout.write(Buffer.from([0xff, 0xfe, 0x0a]));
    process.stdout.write(
      `Listening!\r\n\n{"level":30,"msg":"a JSON log"}\n[1]\n${message.method ? "" : "Working... "}`,
    );
    process.stderr.write(`${"e".repeat(200_000)}\nan error line\n`);
  }
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
}

const tools = {
  whoami: () =>
    text(JSON.stringify({ pid: process.pid, cwd: process.cwd(), args: process.argv.slice(2), env: process.env })),
  answer: ({ result }) => result,
  picture: ({ path }) => ({ content: [{ type: "image", mimeType: "image/png", data: readFileSync(path, "base64") }] }),
  flood: () => text("x".repeat(17 << 20)),
  hang: () => void note("hanging", ""),
  refuse() {
    throw new Error("The table is locked");
  },
  die() {
    console.error("Error: out of cheese");
    process.exit(3);
  },
  grow() {
    tools.grown = () => text("grown");
    const params = subscription && { _meta: subscription };
    send({ method: "notifications/tools/list_changed", params });
    return text("grew");
  },
};
if (has("rounds")) {
  tools.rounds = (_, { requestState, inputResponses }) => {
    if (!requestState) return { resultType: "input_required", requestState: "one" };
    const inputRequests = { where: { method: "roots/list" } };
    if (!inputResponses) return { resultType: "input_required", requestState: "two", inputRequests };
    return text(`${requestState} ${inputResponses.where.roots[0].uri}`);
  };
}
if (has("odd-names")) {
  for (const name of ["a.b", "a_b", "a-b", "b__c", "c", "查询", "搜索", "x".repeat(70), `${"x".repeat(70)}y`]) {
    tools[name] = () => text(`${process.env.WHO} ${name}`);
  }
}

const capabilities = { tools: { listChanged: true }, ...(has("broken-lists") && { resources: {}, prompts: {} }) };
const methods = {
  initialize({ protocolVersion }) {
    if (has("modern")) throw new Error("This server has no handshake");
    return { protocolVersion, capabilities, serverInfo: { name: "quirky", version: "1" } };
  },
  "server/discover": () => ({ supportedVersions: ["2026-07-28"], capabilities, ttlMs: 0, cacheScope: "private" }),
  "subscriptions/listen"(_, id) {
    subscription = { "io.modelcontextprotocol/subscriptionId": id };
    const params = { _meta: subscription, notifications: { toolsListChanged: true } };
    send({ method: "notifications/subscriptions/acknowledged", params });
    note("subscribed", "");
  },
  "tools/list"({ cursor = "0" }) {
    const all = Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" } }));
    if (has("broken-lists")) all.push({ name: "bare" }, { name: "odd", inputSchema: "none" }, { title: 1 }, all[0]);
    if (has("empty-cursor")) return cursor ? { tools: all.slice(0, 1), nextCursor: "" } : { tools: all.slice(1) };
    if (has("empty-end")) return { tools: all, nextCursor: "" };
    const end = Number(cursor) + 3;
    return {
      tools: all.slice(Number(cursor), end),
      nextCursor: end < all.length || has("endless") ? `${end}` : undefined,
    };
  },
  "tools/call": (params) => tools[params.name](params.arguments, params),
  "resources/list"() {
    throw new Error("The index is down");
  },
  "resources/templates/list": () => ({ resourceTemplates: [] }),
  "prompts/list": () => ({ prompts: [{ name: "good" }, { name: 7 }] }),
  "notifications/cancelled": () => note("cancelled", ""),
};

if (has("stubborn")) {
  // It outlasts its input, ignores a polite signal, and has a child that does the same.
  const stay = "process.on('SIGTERM', () => {}); setInterval(() => {}, 1000)";
  note("pids", spawn(process.execPath, ["-e", stay], { stdio: "inherit" }).pid);
  process.on("SIGTERM", () => {});
  setInterval(() => {}, 1000);
}
note("pids", process.pid);

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params = {} } = JSON.parse(line);
  if (!method) note("unasked", line);
  if (has("noisy")) console.log("received", line);
  if (has("mute")) continue;
  try {
    const result = methods[method]?.(params, id);
    if (result) send({ id, result: has("modern") ? { resultType: "complete", ...result } : result });
  } catch (error) {
    send({ id, error: { code: -32603, message: error.message } });
  }
}
