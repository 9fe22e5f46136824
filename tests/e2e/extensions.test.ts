import { expect, test } from "vitest";
import { call, read } from "./support/model";
import { EVERYTHING, makeProject, startChat } from "./support/project";
import { serve } from "./support/site";
import { APPROVAL, DIALOG, SIDEBAR, TRANSCRIPT } from "./support/window";

const hook = (command) => ({ hooks: { Stop: [{ hooks: [{ type: "command", command }] }] } });

async function openTab(window, name) {
  await window.press("Settings", SIDEBAR);
  await window.press(name, DIALOG);
}

async function complete(window, typed, suggested) {
  await window.fill("Message", typed);
  await window.sees(suggested, '//*[@role="listbox"][@aria-busy="false"]');
  await window.fill("Message", "\uE007");
}

test("a folder's hook runs only while the user trusts what the dialog showed", async () => {
  const { window, model, project } = await startChat({ ".belay/settings.json": JSON.stringify(hook("touch first")) });
  const turn = async (reply) => {
    model.script(reply);
    await window.say("Go");
    await window.finishes(reply);
  };
  await window.sees("Stop touch first", DIALOG);
  await window.press("Close", DIALOG);
  await turn("One.");
  expect(project.has("first")).toBe(false);

  await window.press("Review");
  await window.press("Trust", DIALOG);
  await window.loses("until you trust it");
  await turn("Two.");
  expect(project.has("first")).toBe(true);

  project.write(".belay/settings.json", JSON.stringify(hook("touch second")));
  await turn("Three.");
  await window.sees("has changed, and is off");
  expect([project.has("second"), await window.count(DIALOG)]).toEqual([false, 0]);
});

test("a pasted server is listed, its tool asks and runs, and its prompts and resources are suggested", async () => {
  const { window, model } = await startChat();
  await openTab(window, "MCP servers");
  await window.fill("Paste a configuration", JSON.stringify({ mcpServers: { demo: EVERYTHING } }));
  await window.press("Add", DIALOG);
  await window.sees("demo Ready", DIALOG);
  await window.click('//summary[starts-with(., "Tools")]');
  await window.press("mcp__demo__echo");
  await window.press("Log", DIALOG);
  await window.sees("STDIO", '//pre[contains(@class, "server-log")]');
  await window.press("Close", DIALOG);

  model.script(call("mcp__demo__get-tiny-image", {}), "Seen.");
  await window.say("Show it");
  await window.sees("Run mcp__demo__get-tiny-image?", APPROVAL);
  await window.press("Run once");
  await window.finishes("Seen.");
  expect(await window.count(`${TRANSCRIPT}//img[starts-with(@src, "data:image/png")]`)).toBe(1);
  const offered = model.requests[0].tools.map((tool) => tool.function.name);
  expect([offered.includes("mcp__demo__get-sum"), offered.includes("mcp__demo__echo")]).toEqual([true, false]);

  await complete(window, "/simple", "/mcp__demo__simple-prompt");
  await complete(window, "@demo:archit", "architecture.md");
  expect(await window.value("Message")).toMatch(/^\/mcp__demo__simple-prompt @demo:\S+architecture.md $/);
});

test("a plugin is picked and switched on, its command runs, and /stats counts the turn", async () => {
  const { window, model, desktop } = await startChat({ "a.txt": "a" });
  const files = { "commands/greet.md": "Greet $ARGUMENTS warmly.", "hooks/hooks.json": JSON.stringify(hook("true")) };
  await openTab(window, "Extensions");
  await window.press("Add a plugin…");
  await desktop.chooseFolder(makeProject(desktop, files, "house").root);
  await window.sees("Stop true /greet", DIALOG);
  await window.press("Use house");
  await window.sees("Greet $ARGUMENTS warmly. Plugin", DIALOG);
  await window.press("Close", DIALOG);

  model.script(read("a.txt"), "Hello.");
  await complete(window, "/gr", "/greet");
  await window.say("everyone");
  await window.finishes("Hello.");
  expect(model.heard()).toContain("Greet everyone warmly.");
  await window.say("/stats");
  await window.sees("Turns 1 Model requests 2", DIALOG);
  await window.sees("read_file 1 0 0", DIALOG);
});

test("search is set up in Settings, and the browser's screenshot and console error show in the transcript", async () => {
  const url = await serve('<title>Rules</title><h1>Half up</h1><script>console.error("No total")</script>');
  const { window, model } = await startChat({}, { permissions: { allow: [{ tool: "web_search" }] } });
  await openTab(window, "Web");
  await window.click('//option[@value="searxng"]');
  await window.fill("SearXNG address", url);
  await window.press("Save", DIALOG);
  await window.sees("Saved", DIALOG);
  await window.press("Close", DIALOG);

  model.script(call("web_search", { query: "rounding" }), call("browser_action", { action: "open", url }), "Seen.");
  await window.say("Look it up");
  await window.sees("on this machine or its private network", APPROVAL);
  await window.press("Run once");
  await window.finishes("Seen.");
  await window.sees("rounding · 1 result", TRANSCRIPT);
  await window.sees("No total", TRANSCRIPT);
  await window.click(`${TRANSCRIPT}//button[img]`);
  await window.sees("Rules", DIALOG);
});
