import { expect, test } from "vitest";
import { seriousFindings } from "./support/axe";
import { startDesktop } from "./support/desktop";
import { command, edit, pause, read } from "./support/model";
import { FIX, INVOICER, makeProject, startChat, writeSettings } from "./support/project";
import { APPROVAL, DIALOG, openWindow, PANEL, SIDEBAR, TRANSCRIPT } from "./support/window";

test.each(["light", "dark"])("axe finds nothing serious in %s", async (theme) => {
  const { window, model } = await startChat(INVOICER, { theme });
  const check = async (screen) => expect.soft(await seriousFindings(window), screen).toEqual([]);
  const armed = () => expect.poll(() => window.count(`${APPROVAL}//button[.="Deny"][not(@disabled)]`)).toBe(1);
  model.script(
    [
      "See [the docs](https://example.com).\n\n```py\nx = 1 # one\n```",
      read("billing/total.py"),
      edit("billing/total.py", ...FIX),
    ],
    command("rm -r tests && echo done"),
    { status: 401, message: "Incorrect API key" },
  );
  await window.say("Fix it");
  await window.sees("quantize", APPROVAL);
  await armed();
  await check("an edit's approval");
  await window.press("Apply");
  await window.sees("deletes files", APPROVAL);
  await armed();
  await check("a command's approval");
  await window.press("Run once");
  await window.finishes("Incorrect API key");
  await window.press("Review");
  await window.sees("quantize", PANEL);
  await check("a chat and its changes");
  for (const [tab, text] of [
    ["Files", "billing"],
    ["Commands", "No jobs"],
  ]) {
    await window.press(tab, PANEL);
    await window.sees(text, PANEL);
    await check(tab);
  }
  await window.press("Undo turn");
  await window.sees("Undo 2 files", DIALOG);
  await check("the undo preview");
  await window.press("Cancel");
  await window.press("Settings");
  await window.press("Add a provider");
  await window.press("More settings");
  await check("a provider's form");
  for (const page of ["Permissions", "Limits", "Appearance"]) {
    await window.press(page);
    await check(page);
  }
  await window.press("Close");
  await window.keys("ctrl+p");
  await window.sees("Command palette", DIALOG);
  await check("the palette");
});

test("the palette runs a command, and the zoom and a pane's width survive a reload", async () => {
  const { window } = await startChat();
  const measure = (selector) =>
    window.browser.execute((selector) => document.querySelector(selector).offsetWidth, selector);
  await window.keys("ctrl+p");
  await window.fill("Find a command or a chat", "theme dark\uE007");
  await expect.poll(() => window.count('/html[@data-theme="dark"]')).toBe(1);

  const page = await measure("body");
  await window.keys("ctrl+equal");
  await expect.poll(() => measure("body")).toBeLessThan(page);
  const sidebar = await measure("nav");
  await window.fill("Width of the sidebar", "\uE014");
  await expect.poll(() => measure("nav")).toBeGreaterThan(sidebar + 10);

  await window.browser.refresh();
  await window.sees("New chat");
  await expect.poll(() => measure("nav")).toBeGreaterThan(sidebar + 10);
  expect(await measure("body")).toBeLessThan(page);
  await window.keys("ctrl+0");
  await expect.poll(() => measure("body")).toBe(page);
});

test("the language follows its setting at once, in dialogs and errors too", async () => {
  const { window, model } = await startChat({ "a/b": "" });
  model.script(command("rm -r a"), { status: 401, message: "Incorrect API key" });
  await window.press("Settings");
  await window.press("Appearance");
  await window.press("Language: As the system");
  await window.press("简体中文");
  await window.press("关闭");
  await window.fill("消息", "整理\uE007");
  await window.sees("删除文件", APPROVAL);
  await window.press("拒绝");
  await window.sees("服务商拒绝了密钥", TRANSCRIPT);
  await window.sees("Incorrect API key", TRANSCRIPT);
});

test("the first run is in Chinese if that is set, and axe finds nothing serious in it", async () => {
  const desktop = await startDesktop();
  writeSettings(desktop, { language: "zh-CN" });
  const window = await openWindow(desktop, [makeProject(desktop, {}).root]);
  await window.sees("API 密钥");
  expect(await seriousFindings(window)).toEqual([]);
});

test("two chats run at once, and only the one in view opens its dialog", async () => {
  const { window, model, project } = await startChat();
  const { held, release } = pause();
  model.script(["Slow start.", held, command("touch first")], "Second is done.", "First is done.");
  await window.say("One");
  await window.sees("Slow start.", TRANSCRIPT);
  await window.press("New chat");
  await window.say("Two");
  await window.finishes("Second is done.");
  release();
  await window.sees("waiting", SIDEBAR);
  expect(await window.count(APPROVAL)).toBe(0);
  await window.click(`${SIDEBAR}//button[contains(., "One")]`);
  await window.press("Run once");
  await window.finishes("First is done.");
  expect(await window.text(TRANSCRIPT)).not.toContain("Second is done.");
  expect(project.has("first")).toBe(true);
});

test("an IME's Enter sends nothing, and a dialog spells out hidden characters and ignores typing", async () => {
  const { window, model, project } = await startChat();
  model.script(command("touch made # \u202Eevil"), "Denied, then.");
  await window.fill("Message", "Go");
  await window.browser.execute(() => {
    for (const more of [{ isComposing: true }, { keyCode: 229 }]) {
      document
        .getElementById("message")
        .dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true, ...more }));
    }
  });
  await window.say(" on");
  await window.sees("U+202Eevil", APPROVAL);
  await window.keys("y", "space", "Return", "Return");
  await window.press("Deny");
  await window.finishes("Denied, then.");
  expect(await window.text(TRANSCRIPT)).toMatch(/^Go on touch made/);
  expect(project.has("made")).toBe(false);
});
