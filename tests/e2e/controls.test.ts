import { chmodSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { startDesktop } from "./support/desktop";
import { call, command, startModel } from "./support/model";
import { makeProject, startChat } from "./support/project";
import { APPROVAL, openWindow, TRANSCRIPT } from "./support/window";

test("a priced model shows its cost, a pane follows the pointer, and the logs open", async () => {
  const [desktop, model] = [await startDesktop(), await startModel()];
  const tools = makeProject(desktop, { "xdg-open": '#!/bin/sh\necho "$1" > "$0.got"\n' }, "tools");
  chmodSync(tools.path("xdg-open"), 0o755);
  const window = await openWindow(desktop, [makeProject(desktop, {}).root], {
    PATH: `${tools.root}:${process.env.PATH}`,
    BELAY_PROVIDER: "deepseek",
    BELAY_MODEL: "deepseek-v4-pro",
    BELAY_BASE_URL: model.url,
    BELAY_API_KEY: "dummy",
  });
  model.script("Hello.");
  await window.say("Hi");
  await window.finishes("120 out · <$0.01");

  const width = () => window.browser.execute(() => document.querySelector("nav").offsetWidth);
  const id = await desktop.findWindow("Belay");
  const moveTo = (x) => ["mousemove", "--window", id, String(x), "300", "sleep", "0.3"];
  await desktop.run(
    "xdotool",
    ...moveTo(await width()),
    "mousedown",
    "1",
    ...moveTo(280),
    ...moveTo(320),
    "mouseup",
    "1",
  );
  await expect.poll(width).toBe(320);

  for (const name of ["Settings", "Appearance", "Open the logs"]) await window.press(name);
  await expect.poll(() => tools.read("xdg-open.got").trim()).toBe(`${desktop.env.BELAY_HOME}/logs`);
  expect(readdirSync(`${desktop.env.BELAY_HOME}/logs`)).not.toEqual([]);
});

test("a command runs at the level that was chosen in its dialog, and a denial shows the user's own words", async () => {
  const { window, model, project } = await startChat();
  model.script(command("touch ../sandboxed"), command("touch ../free"), command("touch third"), "Done.");
  await window.say("Go");
  await window.press("Run once");
  await window.sees("../free", APPROVAL);
  await window.press("Access: Sandboxed");
  await window.press("Full access");
  await window.sees("anything outside this folder", APPROVAL);
  await window.press("Run once");
  await window.sees("third", APPROVAL);
  await window.armed();
  await window.fill("What to do instead", "Enough\uE007");
  await window.finishes("Done.");
  expect([project.has("../sandboxed"), project.has("../free")]).toEqual([false, true]);
  await window.sees("You said: Enough", TRANSCRIPT);
});

test("a diff of 20,000 lines scrolls to its end, and only the lines near the view are drawn", async () => {
  const { window, model } = await startChat();
  const content = Array.from({ length: 20_000 }, (_, at) => `value_${at + 1} = 0\n`).join("");
  model.script(call("write_file", { path: "long.py", content }));
  const drawn = () => window.count(`${APPROVAL}//*[contains(@class, "diff-line")]`);
  await window.say("Go");
  await window.sees("value_1 = 0", APPROVAL);
  expect(await drawn()).toBeLessThan(500);
  const scrolled = async () => {
    await window.browser.execute(() => document.querySelector(".diffs").scrollTo(0, 1e9));
    return window.text(APPROVAL);
  };
  await expect.poll(scrolled).toContain("value_20000 = 0");
  expect(await drawn()).toBeLessThan(500);
});
