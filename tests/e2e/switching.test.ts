import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startDesktop } from "./support/desktop";
import { call, MODEL, startModel } from "./support/model";
import { makeProject } from "./support/project";
import { DIALOG, openWindow, TRANSCRIPT } from "./support/window";

const guard = { matcher: "Edit|Write", hooks: [{ type: "command", command: "echo 'Not on main.' >&2; exit 2" }] };
const FILES = {
  ".claude/settings.json": JSON.stringify({ hooks: { PreToolUse: [guard] }, statusLine: {} }),
  ".claude/agents/critic.md": "---\ndescription: Finds faults.\nmemory: project\n---\nBe harsh.",
  ".claude/commands/git/ship.md": "Ship it.",
  ".cursor/rules/style.mdc": "---\nglobs: src/**/*.ts\n---\nNo classes.",
  ".cursor/hooks.json": "{}",
  "CLAUDE.md": "@.env",
  ".env": "KEY=1",
};

test("a set-up for other agents is listed with its causes, trusted and taken over without its keys", async () => {
  const [desktop, model] = [await startDesktop(), await startModel()];
  const project = makeProject(desktop, FILES);
  const tracker = { command: "true", env: { TOKEN: "hunter2" } };
  mkdirSync(join(desktop.home, ".claude"));
  writeFileSync(join(desktop.home, ".claude.json"), JSON.stringify({ mcpServers: { tracker } }));
  writeFileSync(join(desktop.home, ".claude/CLAUDE.md"), "Always use tabs.");
  const env = { BELAY_PROVIDER: "openai-compatible", BELAY_MODEL: MODEL, BELAY_BASE_URL: model.url };
  const window = await openWindow(desktop, [project.root], env);
  await window.sees("PreToolUse Edit|Write", DIALOG);
  await window.press("Close", DIALOG);

  await window.press("See what");
  await window.sees(".claude/settings.json Waits for trust", DIALOG);
  await window.sees(".cursor/hooks.json Not understood", DIALOG);
  await window.sees("@.env is not imported. It may hold secrets.", DIALOG);
  await window.sees("The model gets it once it works on src/**/*.ts.", DIALOG);
  await window.press("Take over", DIALOG);
  await window.sees("~/.claude/CLAUDE.md In use", DIALOG);
  await window.sees("are not copied: MCP_TRACKER_TOKEN", DIALOG);
  expect(readFileSync(join(desktop.env.BELAY_HOME, "settings.json"), "utf8")).toMatch(/"\$\{MCP_TRACKER_TOKEN}"/);
  await window.press("Review", DIALOG);
  await window.press("Trust");
  await window.sees(".claude/settings.json In use", DIALOG);
  await window.press("Close", DIALOG);

  model.script(call("write_file", { path: "a.txt", content: "x" }), "Blocked.");
  await window.say("Write it");
  await window.finishes("Blocked.");
  await window.sees("Not on main.", TRANSCRIPT);
  await window.loses("Belay can take it over");
  expect([project.has("a.txt"), JSON.stringify(model.requests[0]).includes("Always use tabs.")]).toEqual([false, true]);
});
