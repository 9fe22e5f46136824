import { execSync } from "node:child_process";
import { expect, test } from "vitest";
import { command, edit, read } from "./support/model";
import { startChat } from "./support/project";
import { APPROVAL, DIALOG, PANEL, SIDEBAR, TRANSCRIPT } from "./support/window";

const ROWS = Array.from({ length: 30 }, (_, at) => `row ${at + 1};\n`).join("");
const BAR = '//*[@aria-label="Worktree"]';

test("three chats in worktrees and the user change one file, and undo gives back the user's version", async () => {
  const { window, model, desktop, project } = await startChat({ "rows.txt": ROWS }, { defaultMode: "auto" });
  const git = (line) => execSync(line, { cwd: project.root, env: desktop.env, encoding: "utf8" });
  git("git init -qb main; git config user.name A; git config user.email a@example.com; git add .; git commit -m base");
  await window.press("Where: In this folder");
  await window.press("In a worktree");
  const changes = { First: "row 5;", Second: "row 15;", Third: "row 25;" };
  for (const [name, row] of Object.entries(changes)) {
    model.script(read("rows.txt"), edit("rows.txt", [row, `${name};`]), `${name} is done.`);
    await window.press("New chat", SIDEBAR);
    await window.say(name);
    await window.finishes(`${name} is done.`);
  }
  await window.press("Open the panel");
  await window.press("Files", PANEL);
  await window.click(`${PANEL}//*[text()="rows.txt"]`);
  await window.sees("Third;", PANEL);
  await window.photograph("worktree");
  const mine = ROWS.replace("row 10;", "mine;").replace("row 25;", "mine too;");
  project.write("rows.txt", mine);

  for (const name of Object.keys(changes)) {
    await window.press(name, SIDEBAR);
    await window.sees(`${name} is done.`, TRANSCRIPT);
    await window.press("Bring over", BAR);
    if (name === "Third") {
      await window.sees("You changed the same lines", DIALOG);
      await window.photograph("worktree-conflict");
      const both = "<<<<<<< the user's folder\nmine too;\n=======\nThird;\n>>>>>>> this worktree";
      model.script(read("rows.txt"), edit("rows.txt", [both, "both;"]), "Settled.");
      await window.press("Let the agent settle them", DIALOG);
      await window.finishes("Settled.");
      await window.press("Bring over", BAR);
    }
    await window.press("Bring over 1 file", DIALOG);
    await window.sees("You brought over changes", TRANSCRIPT);
  }
  expect(project.read("rows.txt").match(/^(?!row).+/gm)).toEqual(["First;", "mine;", "Second;", "both;"]);

  await window.press("More for this worktree");
  await window.press("Remove the worktree…");
  await window.press("Remove", DIALOG);
  await window.sees("this chat now works in your folder", TRANSCRIPT);
  for (const name of ["Third", "First", "Second"]) {
    await window.press(name, SIDEBAR);
    await window.sees(`${name} is done.`, TRANSCRIPT);
    await window.press("Undo this", TRANSCRIPT);
    await window.press("Undo 1 file", DIALOG);
    await window.sees("You took back from your folder", TRANSCRIPT);
  }
  expect(project.read("rows.txt")).toBe(mine);
});

test("one request is tried with two models, and one of the results is brought over", async () => {
  const { window, model, project } = await startChat({ "a.txt": "one\n" }, { defaultMode: "auto" });
  // Whichever chat asks first, each gets one command and then its last words.
  const waits = (word) => command(`echo ${word} >> a.txt; until [ -e "$HOME/go" ]; do sleep 0.1; done`);
  model.script(waits("left"), waits("right"), "Tried.", "Tried.");
  await window.press("Where: In this folder");
  await window.press("With several models");
  await window.photograph("several-models");
  await window.say("Add a word");
  await expect.poll(() => model.requests.length).toBe(2);
  project.write("../../go", "");
  await window.press("Compare", BAR);
  await window.sees("left", DIALOG);
  await window.sees("right", DIALOG);
  await window.photograph("comparison");
  await window.press("Bring over", `${DIALOG}//section[contains(., "right")]`);
  await window.press("Bring over 1 file", DIALOG);
  await expect.poll(() => project.read("a.txt")).toBe("one\nright\n");
});

test("a rehearsal shows its changes in the same dialog, and is discarded or applied", async () => {
  const { window, model, project } = await startChat({ "rows.txt": ROWS, "old.txt": "old\n" });
  const line =
    "sed -i 's/row 2;/two;/' rows.txt; rm old.txt; mkdir -p node_modules/a; touch node_modules/a/b; echo ran";
  model.script(command(line), "Left alone.", command(line), "Applied.");
  await window.say("Go");
  await window.armed();
  await window.photograph("rehearse");
  await window.press("Rehearse", APPROVAL);
  await window.sees("old.txt deleted", APPROVAL);
  await window.sees("node_modules/ 1 file", APPROVAL);
  await window.photograph("rehearsed");
  await window.press("Discard", APPROVAL);
  await window.finishes("Left alone.");
  expect([project.read("rows.txt"), project.has("old.txt")]).toEqual([ROWS, true]);

  await window.say("Again");
  await window.press("Rehearse", APPROVAL);
  await window.sees("old.txt deleted", APPROVAL);
  project.write("rows.txt", `${ROWS}mine;\n`);
  await window.press("Apply", APPROVAL);
  await window.finishes("Applied.");
  await window.sees("rehearsed, then applied", TRANSCRIPT);
  expect([project.read("rows.txt"), project.has("old.txt")]).toEqual([
    `${ROWS.replace("row 2;", "two;")}mine;\n`,
    false,
  ]);
});
