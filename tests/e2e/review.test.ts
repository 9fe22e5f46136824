/** Keep and Revert follow lines, through the edits of later turns and of the user. */

import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { seriousFindings } from "./support/axe";
import { command, edit, read } from "./support/model";
import { startChat } from "./support/project";
import { APPROVAL, DIALOG, PANEL } from "./support/window";

/** Forty lines, `row 0;` to `row 39;`, of which `changed` gives some another first word. */
const rows = (changed = {}) => Array.from({ length: 40 }, (_, at) => `${changed[at] ?? "row"} ${at};\n`).join("");
const change = (path, ...numbers) => edit(path, ...numbers.map((at) => [`row ${at};`, `agent ${at};`]));
const hunkButton = (name, line) =>
  `${PANEL}//*[contains(@class, "diff-hunk")][span="line ${line}"]/button[.="${name}"][not(@disabled)]`;

test("the main job: ask, approve, keep a hunk, edit beside it, revert the rest, undo, and restore a version", async () => {
  const { window, model, project } = await startChat({ "rows.txt": rows() });
  const holds = (changed) => expect.poll(() => project.read("rows.txt")).toBe(rows(changed));
  model.script(read("rows.txt"), change("rows.txt", 5, 30), "Changed.");
  await window.say("Change two rows");
  await window.press("Apply");
  await window.finishes("Changed.");
  await window.press("Review");
  await window.click(hunkButton("Keep", 3));
  await window.sees("Kept", PANEL);

  project.write("rows.txt", rows({ 5: "agent", 7: "mine", 30: "agent" }));
  await window.press("Revert all");
  await holds({ 5: "agent", 7: "mine" });
  await window.press("Undo turn");
  await window.press("Undo 1 file");
  await holds({ 7: "mine" });

  await window.press("Files", PANEL);
  await window.press("rows.txt", PANEL);
  await window.press("History of rows.txt");
  await window.sees("The agent's edit in “Change two rows”", DIALOG);
  await window.keys("End", "Up");
  await window.sees("+ agent 30;", DIALOG);
  expect(await seriousFindings(window)).toEqual([]);
  await window.press("Show: What it changed");
  await window.press("What restoring it changes");
  await window.sees("− mine 7;", DIALOG);
  await window.press("Restore this version");
  await holds({ 5: "agent", 30: "agent" });

  // What the restore replaced is the version before it.
  await window.sees("A restore current", DIALOG);
  await window.keys("Down");
  await window.press("Restore this version");
  await holds({ 7: "mine" });
});

test("a verdict on a hunk outlasts later turns, and touches nothing else", async () => {
  const { window, model, project } = await startChat({ "rows.txt": rows() }, { defaultMode: "full" });
  const holds = (changed) => expect.poll(() => project.read("rows.txt")).toBe(rows(changed));
  const turn = async (reply, ...calls) => {
    model.script(read("rows.txt"), ...calls, reply);
    await window.say("Go on");
    await window.finishes(reply);
  };
  await turn("One.", change("rows.txt", 5, 30));
  await turn("Two.", change("rows.txt", 7, 20));
  await window.press("Open the panel");
  await window.click(hunkButton("Revert", 3));
  await holds({ 20: "agent", 30: "agent" });
  await window.click('(//button[.="Undo turn"])[2][not(@disabled)]');
  await window.press("Undo 1 file");
  await holds({ 30: "agent" });

  await window.press("Keep all");
  await window.sees("Kept", PANEL);
  await turn("Three.", change("rows.txt", 35));
  await window.press("Revert all");
  await holds({ 30: "agent" });

  await turn("Four.", change("rows.txt", 10), command("chmod 755 rows.txt"));
  await window.click(hunkButton("Revert", 8));
  await holds({ 30: "agent" });
  expect(statSync(project.path("rows.txt")).mode & 0o777).toBe(0o755);
});

test("hunks that read alike each have their own verdict, and the model hears which one went", async () => {
  const blocks = (...words) => words.map((word) => `${"same\n".repeat(5)}${word}\n${"same\n".repeat(5)}`).join("");
  const { window, model, project } = await startChat({ "a.txt": blocks("old", "old", "old") }, { defaultMode: "full" });
  model.script(command("sed -i s/old/new/ a.txt"), "Changed.", "Noted.");
  await window.say("Change them");
  await window.finishes("Changed.");
  await window.press("Review");
  await window.click(hunkButton("Keep", 14));
  await window.sees("Kept", PANEL);
  await window.click(hunkButton("Revert", 3));
  await expect.poll(() => project.read("a.txt")).toBe(blocks("old", "new", "new"));
  await window.say("Look");
  await window.finishes("Noted.");
  expect(model.heard().match(/from line \d+/g)).toEqual(["from line 6"]);

  await window.press("Revert all");
  await expect.poll(() => project.read("a.txt")).toBe(blocks("old", "new", "old"));
});

test("a deleted file comes back from its history, and the space for undo is lowered only after a question", async () => {
  const files = { "notes.md": "my notes\n", "scan.bin": randomBytes(3_000_000) };
  const { window, model, project } = await startChat(files, { undoBudgetMb: 100 });
  const budget = async () => (await window.invoke("preferences_get")).undoBudgetMb;
  model.script(command("rm notes.md scan.bin"), "Removed.", command("rm dump.sql"), "Left.");
  await window.say("Remove them");
  await window.press("Run once");
  await window.finishes("Removed.");

  await window.keys("ctrl+p");
  await window.fill("Find a command or a chat", "deleted files\uE007");
  await window.sees("scan.bin deleted", DIALOG);
  expect(await seriousFindings(window)).toEqual([]);
  await window.fill("Find a file", "notes\uE007");
  await window.sees("+ my notes", DIALOG);
  await window.press("Restore this version");
  await window.sees("Restored the version of", DIALOG);
  expect(project.read("notes.md")).toBe("my notes\n");
  await window.press("Close", DIALOG);

  await window.press("Settings");
  await window.press("Limits");
  await window.retype("Space for undo (MB)", "1");
  await window.sees("100 MB holds until you apply this.", DIALOG);
  await window.fill("Space for undo (MB)", "000\uE007");
  await expect.poll(budget).toBe(1_000);
  await window.loses("holds until", DIALOG);
  await window.retype("Space for undo (MB)", "1\uE007");
  await window.sees("would go for good");
  await window.press("Cancel");
  expect(await budget()).toBe(1_000);
  await window.retype("Space for undo (MB)", "1\uE007");
  await window.press("Lower it");
  await expect.poll(budget).toBe(1);
  await window.loses("would go for good");
  await window.press("Close", DIALOG);

  project.write("dump.sql", randomBytes(2_000_000));
  await window.say("Remove the dump");
  await window.sees("overwrites here: dump.sql 2 MB", APPROVAL);
});
