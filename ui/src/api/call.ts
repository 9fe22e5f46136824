import { Channel, invoke } from "@tauri-apps/api/core";

/** These ask which workspace the window should show, so they name none. */
const UNNAMED = ["app_state", "workspace_get"];

/** These act on files, so they go to the worktree of the chat in view. All others are about the project. */
const OF_THE_CHECKOUT = /^(fs|mention|job|journal|history|review|git|terminal|mcp)_|^(exec_command|clipboard_files)$/;

let workspace: string | undefined;
let checkout: string | undefined;

/** Later requests act on this workspace: the one that is drawn, even while another is being opened. */
export function nameWorkspace(path: string | undefined) {
  workspace = path;
}

export function nameCheckout(path: string | undefined) {
  checkout = path;
}

/** Gives a way to send requests to the folder that is on show now, whichever is on show by then. */
export function holdFolder(): <Result>(send: () => Promise<Result>) => Promise<Result> {
  const held = [workspace, checkout];
  return (send) => {
    const shown = [workspace, checkout];
    [workspace, checkout] = held;
    try {
      return send();
    } finally {
      [workspace, checkout] = shown;
    }
  };
}

/** An argument that is a function becomes a channel to it. */
export function call<Result>(request: string, args: Record<string, unknown> = {}): Promise<Result> {
  const sent: Record<string, unknown> = UNNAMED.includes(request) ? {} : { workspace };
  if (checkout && OF_THE_CHECKOUT.test(request)) sent.checkout = checkout;
  for (const [name, value] of Object.entries(args)) {
    sent[name] = typeof value === "function" ? new Channel((message) => value(message)) : value;
  }
  return invoke<Result>(request, sent);
}
