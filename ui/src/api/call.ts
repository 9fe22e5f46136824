import { Channel, invoke } from "@tauri-apps/api/core";

/** These ask which workspace the window should show, so they name none. */
const UNNAMED = ["app_state", "workspace_get"];

let workspace: string | undefined;

/** Later requests act on this workspace: the one that is drawn, even while another is being opened. */
export function nameWorkspace(path: string | undefined) {
  workspace = path;
}

/** An argument that is a function becomes a channel to it. */
export function call<Result>(request: string, args: Record<string, unknown> = {}): Promise<Result> {
  const sent: Record<string, unknown> = UNNAMED.includes(request) ? {} : { workspace };
  for (const [name, value] of Object.entries(args)) {
    sent[name] = typeof value === "function" ? new Channel((message) => value(message)) : value;
  }
  return invoke<Result>(request, sent);
}
