/** Only this folder calls Tauri. Each function of `api` is a request of the protocol, and rejects with a `Failure`. */

import type { Failure } from "./generated";

export { holdFolder, nameCheckout, nameWorkspace } from "./call";
export * from "./generated";

export function asFailure(thrown: unknown): Failure {
  if (typeof thrown === "object" && thrown !== null && "code" in thrown && "message" in thrown) {
    return thrown as Failure;
  }
  // The window throws a plain Error for what the user got wrong in a form.
  if (thrown instanceof Error && thrown.name === "Error") return { code: "invalid_arguments", message: thrown.message };
  return { code: "internal", message: String(thrown) };
}
