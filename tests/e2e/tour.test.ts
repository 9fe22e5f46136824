import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import chinese from "../../ui/src/locales/zh-CN.json";
import { startDesktop } from "./support/desktop";
import { writeSettings } from "./support/project";
import { APPROVAL, DIALOG, openWindow, TRANSCRIPT } from "./support/window";

test("with no model, the tour makes real changes, undoes them, and leaves nothing", async () => {
  const desktop = await startDesktop();
  const window = await openWindow(desktop, [], { TMPDIR: desktop.home });
  await window.photograph("tour-offer");
  await window.press("Take the tour");
  await window.sees("quantity", APPROVAL);
  const { path } = await window.invoke("workspace_get");
  const files = () => ["invoice.py", "old-prices.csv"].map((name) => join(path, name));
  const contents = () => files().map((file) => existsSync(file) && readFileSync(file, "utf8"));
  const before = contents();
  await window.press("Apply");
  await window.sees("rm old-prices.csv", APPROVAL);
  await window.press("Run once");
  await window.finishes("with a real model.");
  expect(contents()).toEqual([expect.stringContaining("quantity"), false]);
  await window.sees("This is a fixed script, not a model. The sample folder");
  await window.press("Review");
  await window.photograph("tour");
  await window.press("Undo turn");
  await window.press("Undo 2 files");
  await expect.poll(contents).toEqual(before);
  await window.press("End the tour");
  await window.sees("Pick a folder");
  expect(existsSync(path)).toBe(false);
});

test("the tour and the notice of an undo are in the window's language", async () => {
  const desktop = await startDesktop();
  writeSettings(desktop, { language: "zh-CN" });
  const window = await openWindow(desktop, [], { TMPDIR: desktop.home });
  for (const name of ["Take the tour", "Apply", "Deny"]) await window.press(chinese[name]);
  await window.finishes("脚本到此停止");
  expect(await window.text(TRANSCRIPT)).not.toMatch(/script|denied/i);
  await window.press(chinese["Undo turn"]);
  await window.click(`${DIALOG}//button[contains(@class, "primary")][not(@disabled)]`);
  await window.sees('你撤销了对 "invoice.py" 的更改。', TRANSCRIPT);
});

test.each(["quit", "kill"])("a %s in mid-tour leaves nothing by the next start", async (ending) => {
  const desktop = await startDesktop();
  const left = () => [
    ...readdirSync(desktop.home).filter((name) => name.startsWith("belay-tour")),
    ...readdirSync(join(desktop.env.BELAY_HOME, "journal")),
  ];
  const window = await openWindow(desktop, [], { TMPDIR: desktop.home });
  await window.press("Take the tour");
  await window.press("Apply");
  await window.sees("rm old-prices.csv", APPROVAL);
  expect(left()).toHaveLength(2);
  if (ending === "quit") {
    await window.keys("ctrl+q");
    await window.sees("Quit in the middle of a turn?", DIALOG);
    await window.keys("ctrl+q");
    await expect.poll(left).toEqual([]);
  }
  await window.kill();
  const next = await openWindow(desktop, [], { TMPDIR: desktop.home });
  await next.sees("Pick a folder");
  expect([left(), await next.text()]).toEqual([[], expect.not.stringContaining("invoicer")]);
});
