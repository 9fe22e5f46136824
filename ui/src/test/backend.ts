import { mockIPC } from "@tauri-apps/api/mocks";

/** Stands in for the Tauri commands. Gives a function that lists the arguments of each call to one. */
export function backend(handlers) {
  const calls = [];
  mockIPC((command, args) => {
    calls.push({ command, args });
    if (command === "draft_set" && !(command in handlers)) return null;
    if (!(command in handlers)) throw new Error(`The test expects no ${command}`);
    return handlers[command](args);
  });
  return (command) => calls.filter((call) => call.command === command).map((call) => call.args);
}
