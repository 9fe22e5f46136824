/** How each agent is started without a window or approvals, and what a model says to make it read or edit. */

import { call } from "./model";

export type Agent = {
  name: string;
  program: string;
  args: string[];
  /** Variables, and files in its home, that point it at the model and keep it from updating itself. */
  setUp(url: string): { env: Record<string, string>; files?: Record<string, string> };
  read(path: string): string;
  /** Replaces one whole line. */
  edit(path: string, from: string, to: string): string;
  /** The reply that ends a turn, if plain words do not. */
  done?: string;
};

export const BELAY: Agent = {
  name: "Belay",
  program: `${process.env.BELAY_RELEASE}/belay`,
  args: ["run", "--mode", "full", "--max-steps", "10000", "--context-window", "100000000"],
  setUp: (url) => ({
    env: { BELAY_PROVIDER: "openai-compatible", BELAY_MODEL: "scripted", BELAY_BASE_URL: url, BELAY_API_KEY: "none" },
  }),
  read: (path) => call("read_file", { path }),
  edit: (path, old_text, new_text) => call("replace_in_file", { path, edits: [{ old_text, new_text }] }),
};

let items = 0;

function inResponses(item: object) {
  const id = `${items++}`;
  const events = [
    { type: "response.output_item.done", output_index: 0, item: { id, call_id: id, ...item } },
    { type: "response.completed", response: { id } },
  ];
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
}

const CODEX: Agent = {
  name: "Codex",
  program: "codex",
  args: ["exec", "--dangerously-bypass-approvals-and-sandbox", "--skip-git-repo-check", "--model", "gpt-5.5"],
  setUp: (url) => ({
    env: {},
    files: {
      ".codex/config.toml": [
        'model_provider = "scripted"',
        `model_providers.scripted = { name = "scripted", base_url = "${url}", wire_api = "responses" }`,
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        "features = { apps = false, plugins = false, remote_plugin = false, model_catalog_lookup = false }",
      ].join("\n"),
    },
  }),
  // It has no tool for reading.
  read: (path) =>
    inResponses({ type: "function_call", name: "exec_command", arguments: JSON.stringify({ cmd: `cat ${path}` }) }),
  edit: (path, from, to) =>
    inResponses({
      type: "custom_tool_call",
      name: "apply_patch",
      input: ["*** Begin Patch", `*** Update File: ${path}`, "@@", `-${from}`, `+${to}`, "*** End Patch"].join("\n"),
    }),
  done: inResponses({ type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] }),
};

const inGemini = (part: object) =>
  `data: ${JSON.stringify({ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] })}\n\n`;

const GEMINI: Agent = {
  name: "Gemini CLI",
  program: "gemini",
  args: ["--yolo", "--skip-trust", "--model", "gemini-3.1-pro-preview", "--prompt"],
  setUp: (url) => ({
    env: { GEMINI_API_KEY: "none", GOOGLE_GEMINI_BASE_URL: new URL(url).origin },
    files: {
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      }),
    },
  }),
  read: (file_path) => inGemini({ functionCall: { name: "read_file", args: { file_path } } }),
  edit: (file_path, old_string, new_string) =>
    inGemini({ functionCall: { name: "replace", args: { file_path, old_string, new_string, instruction: "Edit." } } }),
  done: inGemini({ text: "Done." }),
};

const CLINE: Agent = {
  name: "Cline",
  program: "cline",
  args: ["--yolo"],
  setUp(baseUrl) {
    const provider = "openai-compatible";
    const settings = { provider, baseUrl, model: "scripted", apiKey: "none", contextWindow: 1_000_000 };
    const providers = { [provider]: { settings, tokenSource: "manual", updatedAt: new Date() } };
    return {
      env: { CLINE_NO_AUTO_UPDATE: "1", CLINE_TELEMETRY_DISABLED: "1" },
      files: {
        ".cline/data/settings/providers.json": JSON.stringify({ version: 1, providers, lastUsedProvider: provider }),
      },
    };
  },
  read: (path) => call("read_files", { files: [{ path }] }),
  edit: (path, old_text, new_text) => call("editor", { path, old_text, new_text }),
  done: call("submit_and_exit", { summary: "The work is done.", verified: true }),
};

const OPENCODE: Agent = {
  name: "OpenCode",
  program: "opencode",
  // With a title, it does not ask the model for one.
  args: ["run", "--auto", "--title", "Bench"],
  setUp(baseURL) {
    const scripted = {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL, apiKey: "none" },
      models: { scripted: { limit: { context: 1_000_000, output: 32_000 } } },
    };
    const settings = { model: "scripted/scripted", enabled_providers: ["scripted"], provider: { scripted } };
    const downloads = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"];
    return {
      env: {
        npm_config_offline: "true",
        ...Object.fromEntries(downloads.map((what) => [`OPENCODE_DISABLE_${what}`, "1"])),
      },
      files: {
        ".config/opencode/opencode.json": JSON.stringify(settings),
        // Without these two, each start would try to install the library for plugins, which a user's does once.
        ".config/opencode/node_modules/.keep": "",
        ".config/opencode/package-lock.json": JSON.stringify({
          packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } },
        }),
      },
    };
  },
  read: (filePath) => call("read", { filePath }),
  edit: (filePath, oldString, newString) => call("edit", { filePath, oldString, newString }),
};

export const PEERS = [CODEX, GEMINI, OPENCODE, CLINE];
