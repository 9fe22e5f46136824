/** What reaches beyond the folder: servers, plugins, the web, and the trust that a folder's own configuration needs. */

import { invoke } from "@tauri-apps/api/core";
import type * as T from "./generated";

export const extensions = {
  trust: () => invoke<T.Trust | null>("trust_get"),
  setTrusted: (fingerprint: string | null) => invoke<void>("trust_set", { fingerprint }),
  skills: () => invoke<T.SkillInfo[]>("skill_list"),
  commands: () => invoke<T.SlashCommand[]>("slash_command_list"),

  plugins: () => invoke<T.Plugin[]>("plugin_list"),
  pickPlugin: () => invoke<T.Plugin | null>("plugin_pick"),
  setPluginEnabled: (path: string, enabled: boolean) => invoke<void>("plugin_set_enabled", { path, enabled }),
  removePlugin: (path: string) => invoke<void>("plugin_remove", { path }),

  web: () => invoke<T.WebInfo>("web_get"),
  setWeb: (settings: T.WebSettings, key?: string) => invoke<T.WebInfo>("web_set", { settings, key }),
  telemetry: () => invoke<T.TelemetrySettings>("telemetry_get"),
  setTelemetry: (settings: T.TelemetrySettings) => invoke<void>("telemetry_set", { settings }),
  stats: (chatId: string) => invoke<T.Stats>("chat_stats", { chatId }),
};

export const mcp = {
  servers: () => invoke<T.McpServer[]>("mcp_list"),
  log: (server: string) => invoke<string[]>("mcp_log", { server }),
  add: (pasted: string, name: string) => invoke<string[]>("mcp_add", { pasted, name }),
  remove: (server: string) => invoke<void>("mcp_remove", { server }),
  restart: (server: string) => invoke<void>("mcp_restart", { server }),
  setEnabled: (server: string, enabled: boolean) => invoke<void>("mcp_set_enabled", { server, enabled }),
  setToolEnabled: (tool: string, enabled: boolean) => invoke<void>("mcp_set_tool_enabled", { tool, enabled }),
  signIn: (server: string) => invoke<void>("mcp_sign_in", { server }),
  signOut: (server: string) => invoke<void>("mcp_sign_out", { server }),
  resources: () => invoke<T.McpResource[]>("mcp_resources"),
  prompts: () => invoke<T.McpPrompt[]>("mcp_prompts"),
};
