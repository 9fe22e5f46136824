/** Follows docs/guide.md in the real window, with the guide's own shell lines and request, and takes its pictures. */

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { startDesktop } from "./support/desktop";
import { command, edit, MODEL, read, startModel } from "./support/model";
import { enterProvider } from "./support/project";
import { APPROVAL, DIALOG, openWindow, PANEL, TRANSCRIPT } from "./support/window";

const GUIDE = readFileSync(new URL("../../docs/guide.md", import.meta.url), "utf8");
const REVIEW = '//section[@class="review"]';
const GIT_CONFIG = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n";
const SIZE = [1200, 700];

const blocks = (language) =>
  [...GUIDE.matchAll(/^```(\w+)\n(.*?)\n```$/gms)].filter((block) => block[1] === language).map((block) => block[2]);

test("the guide, from the first folder to the first commit", async () => {
  const [makeProject, addNote, showFiles, showCommit] = blocks("sh");
  const [request] = blocks("text");
  const [desktop, model] = [await startDesktop(), await startModel()];
  await desktop.startKeyring();
  writeFileSync(join(desktop.home, ".gitconfig"), GIT_CONFIG);
  const inShop = (lines) => desktop.run("sh", "-ec", `cd ~/shop\n${lines}`);

  expect(await desktop.run("sh", "-ec", `cd\n${makeProject}`)).toBe("Total: 8");

  const window = await openWindow(desktop);
  await window.browser.setWindowRect(0, 0, ...SIZE);
  /** Only a button that the guide names is pressed. */
  const press = (name, within = "") => {
    expect(GUIDE).toContain(`**${name}**`);
    return window.press(name, within);
  };
  const photograph = async (name) => {
    // Colours come a moment after the text.
    await setTimeout(2_000);
    expect(await window.text()).not.toContain(desktop.home);
    await window.photograph(`guide-${name}`);
  };

  await press("Open a folder…");
  await desktop.chooseFolder(join(desktop.home, "shop"));
  await window.sees("API key");
  await photograph("provider");
  await enterProvider(window, model, "dummy");
  await window.click(`//button[@title="${MODEL}"]`);
  await window.sees("Ask first");

  model.script(
    read("total.py"),
    [
      "The sum leaves out the quantity, so I'll multiply each price by it.",
      edit("total.py", ["sum(price for", "sum(quantity * price for"]),
    ],
    command("rm old-prices.txt && python3 total.py", { description: "Delete the old prices, and run the program." }),
    "The total now counts the quantities, and `old-prices.txt` is deleted.",
  );
  await window.say(request);
  await window.sees("quantity * price", APPROVAL);
  await window.armed();
  await photograph("edit");
  expect(await inShop("git status --short")).toBe("");
  await press("Apply", APPROVAL);

  await window.sees("File changes can be undone", APPROVAL);
  await window.armed();
  await photograph("command");
  await press("Run once", APPROVAL);
  await window.finishes("is deleted.");
  await window.sees("Total: 13", TRANSCRIPT);

  await window.sees("2 files changed", TRANSCRIPT);
  await press("Review", TRANSCRIPT);
  await window.sees("tea 4", PANEL);
  await window.click(`${PANEL}//button[@aria-expanded="false"][contains(., "total.py")]`);
  await window.sees("quantity * price", PANEL);
  await photograph("changes");

  await inShop(addNote);
  await press("Undo turn");
  await window.sees("Undo 2 files", DIALOG);
  await photograph("undo");
  await press("Undo 2 files", DIALOG);
  await window.sees("Undone.");
  expect(await inShop(showFiles)).toMatch(/^tea 4\n.*sum\(price for.*# My own note$/s);
  await press("Redo");
  await press("Redo 2 files", DIALOG);
  await window.sees("Redone.");

  await window.keys("ctrl+g");
  await press("Commit…");
  await window.sees("2 files ticked", REVIEW);
  await window.sees("Draft a message", REVIEW);
  await window.fill("Commit message", "Count the quantities");
  await photograph("commit");
  await press("Commit");
  await window.sees(": Count the quantities", REVIEW);
  await window.keys("Escape");
  await expect.poll(() => window.count(REVIEW)).toBe(0);

  expect(await inShop(showCommit)).toMatch(/Count the quantities.*2 files changed.*\n\+# My own note$/s);
  expect(await inShop("git show HEAD:total.py")).toMatch(/quantity \* price.*total\(order\)\)$/s);
  expect(await inShop("git status --short")).toBe("M total.py");
});
