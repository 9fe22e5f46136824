import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { startDesktop } from "./support/desktop";
import { makeProject, startChat, writeSettings } from "./support/project";
import { DIALOG, openWindow, SIDEBAR } from "./support/window";

const SERVERS = resolve(import.meta.dirname, "../../src-tauri/crates/engine/tests/engine/mcp");

/** Stands in for the desktop's opener. Gives the environment that uses it, and what it was last asked to open. */
function opener(desktop) {
  const tools = makeProject(desktop, { "xdg-open": '#!/bin/sh\necho "$1" > "$0.got"\n' }, "tools");
  chmodSync(tools.path("xdg-open"), 0o755);
  return { env: { PATH: `${tools.root}:${process.env.PATH}` }, opened: () => tools.read("xdg-open.got").trim() };
}

test("Settings saves only what is committed and valid, around comments and hand edits", async () => {
  const { window, desktop } = await startChat();
  const file = join(desktop.env.BELAY_HOME, "settings.json");
  const text = () => readFileSync(file, "utf8");
  writeFileSync(file, '{\n  "maxSteps": 250, // enough\n  "web": {}\n}\n');
  await window.browser.refresh();
  await window.press("Settings", SIDEBAR);
  await window.press("Web", DIALOG);
  await window.fill("Browser", "edge");
  await window.fill("Telemetry endpoint", "nowhere");
  await window.press("Save", DIALOG);
  await window.sees("Nothing was saved", DIALOG);
  expect(text()).not.toContain("edge");
  writeFileSync(file, text().replace('"web": {}', '"web": { "search": { "provider": "brave" } }'));
  await window.retype("Telemetry endpoint", " ");
  await window.press("Save", DIALOG);
  await expect.poll(text).toMatch(/"brave".*"edge"/s);

  await window.press("Limits", DIALOG);
  await window.click('//*[@aria-label="Steps in a turn"]');
  await window.keys("--delay", "150", "End", "BackSpace", "BackSpace");
  expect(text()).toContain("250");
  await window.keys("BackSpace", "Escape");
  await expect.poll(text).not.toContain("maxSteps");
  expect(text()).toContain("// enough");
});

test("a mistake in the settings keeps the theme, is shown once, and leads to the file", async () => {
  const desktop = await startDesktop();
  const { env, opened } = opener(desktop);
  writeSettings(desktop, { theme: "dark", maxSteps: "many" });
  const window = await openWindow(desktop, [makeProject(desktop, {}).root], env);
  await window.press("Settings", SIDEBAR);
  await window.press("Open the file", DIALOG);
  await expect.poll(opened).toBe(join(desktop.env.BELAY_HOME, "settings.json"));
  expect([await window.count('//*[@role="alert"]'), await window.count('/html[@data-theme="dark"]')]).toEqual([1, 1]);
});

test("an MCP server is signed in to from its button", async () => {
  const desktop = await startDesktop();
  const { env, opened } = opener(desktop);
  const server = desktop.start(process.execPath, ["--import", `${SERVERS}/loopback.mjs`, `${SERVERS}/guarded.mjs`]);
  writeSettings(desktop, { mcpServers: { safe: { url: `${await server.firstLine()}/mcp` } } });
  const model = { BELAY_PROVIDER: "openai", BELAY_MODEL: "unused" };
  const window = await openWindow(desktop, [makeProject(desktop, {}).root], { ...env, ...model });
  await window.press("Settings", SIDEBAR);
  await window.press("MCP servers", DIALOG);
  await window.press("Sign in", DIALOG);
  await window.sees("Waiting for you in the browser", DIALOG);
  await expect.poll(opened).toContain("/authorize");
  expect(await (await fetch(opened())).text()).toContain("Belay is signed in");
  await window.sees("safe Ready Sign out", DIALOG);
});
