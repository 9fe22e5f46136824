// A real llama-server with a small real model, which is fetched and converted on first use.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const SOURCE = "https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main";
const FILES = [
  "config.json",
  "generation_config.json",
  "special_tokens_map.json",
  "tokenizer.json",
  "tokenizer_config.json",
  "model.safetensors",
];
const CACHE = fileURLToPath(new URL("../../target/real-model", import.meta.url));
const TEMPLATE = fileURLToPath(new URL("tools.jinja", import.meta.url));

export const CONTEXT = 8192;

export async function startLlama() {
  const [model, port] = [await gguf(), await freePort()];
  const address = ["--host", "127.0.0.1", "--port", port];
  const options = ["--ctx-size", CONTEXT, "--parallel", 1, "--threads", 1, "--jinja", "--chat-template-file", TEMPLATE];
  return serve("llama-server", ["--model", model, ...address, ...options], port, "/health");
}

async function gguf() {
  const [path, work] = [join(CACHE, "model.gguf"), join(CACHE, "work")];
  if (existsSync(path)) return path;
  mkdirSync(work, { recursive: true });
  const run = (program, args, env) => promisify(execFile)(program, args, { cwd: work, env, maxBuffer: 1e8 });
  await run("curl", ["-fsSL", "--fail-early", "--remote-name-all", ...FILES.map((file) => `${SOURCE}/${file}`)]);
  writeFileSync(join(work, "Modelfile"), "FROM .\n");
  const port = await freePort();
  const home = { HOME: work, OLLAMA_MODELS: join(work, "store") };
  const env = { ...process.env, ...home, OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_NO_CLOUD: "1" };
  const ollama = await serve("ollama", ["serve"], port, "/", env);
  await run("ollama", ["create", "smol"], env).finally(ollama.stop);
  const blobs = readdirSync(join(work, "store/blobs")).map((name) => join(work, "store/blobs", name));
  renameSync(blobs.sort((a, b) => statSync(b).size - statSync(a).size)[0], path);
  rmSync(work, { recursive: true });
  return path;
}

async function serve(program, args, port, readyPath, env) {
  const child = spawn(program, args.map(String), { env, stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  child.stderr.on("data", (text) => {
    log = (log + text).slice(-2000);
  });
  await once(child, "spawn").catch(() => {
    throw new Error(`${program} is not on PATH. See docs/providers.md for how to install it.`);
  });
  const [url, closed] = [`http://127.0.0.1:${port}`, once(child, "close")];
  const stop = () => child.kill() && closed;
  for (const deadline = Date.now() + 180_000; child.exitCode === null && Date.now() < deadline; ) {
    if ((await fetch(url + readyPath).catch(() => null))?.ok) return { url, stop };
    await setTimeout(200);
  }
  await stop();
  throw new Error(`${program} did not come up:\n${log}`);
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
