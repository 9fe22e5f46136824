import { randomBytes } from "node:crypto";
import { chmodSync, readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { call, command, edit, read } from "./support/model";
import { FIX, INVOICER, startChat, TOTAL } from "./support/project";
import { DIALOG, PANEL, TRANSCRIPT } from "./support/window";

const FILE = "billing/total.py";
const CONFIRM = `${DIALOG}//button[contains(@class, "primary")][not(@disabled)]`;
const write = (path, content) => call("write_file", { path, content });

test("Undo brings back a folder that a command deleted, and Redo deletes it again", async () => {
  const { window, model, project } = await startChat({ "data/a.csv": "1,2\n", "data/deep/run.sh": "echo\n" });
  chmodSync(project.path("data/deep/run.sh"), 0o755);
  model.script(command("rm -r data"), "Deleted.");
  await window.say("Tidy up");
  await window.press("Run once");
  await window.finishes("Deleted.");
  expect(project.has("data")).toBe(false);

  await window.press("Undo turn");
  await window.sees("by rm -r data", DIALOG);
  await window.press("Undo 2 files");
  await window.sees("2 files restored.");
  expect([project.read("data/a.csv"), project.read("data/deep/run.sh")]).toEqual(["1,2\n", "echo\n"]);
  expect(statSync(project.path("data/deep/run.sh")).mode & 0o777).toBe(0o755);

  await window.press("Redo");
  await window.press("Redo 2 files");
  await window.sees("Redone. 2 files deleted.");
  expect(project.has("data")).toBe(false);
});

test("one hunk of two is reverted, and the other gets a comment and is kept", async () => {
  const { window, model, project } = await startChat(INVOICER, { defaultMode: "edit" });
  model.script(read(FILE), edit(FILE, ...FIX), "Fixed.");
  await window.say("Fix it");
  await window.press("Review");
  await window.sees("exact.quantize", PANEL);
  await window.click(`(${PANEL}//button[.="Revert"])[2][not(@disabled)]`);
  await window.loses("exact.quantize", PANEL);
  expect(project.read(FILE)).toBe(TOTAL.replace(...FIX[0]));

  await window.press("Comment on this line", `${PANEL}//*[contains(@class, "added")]`);
  expect(await window.value("Message")).toBe(`${FILE}:2\n> ${FIX[0][1]}\n`);
  await window.press("Keep");
  await window.sees("Kept", PANEL);
});

test("a conflict shows both sides and stays until the user chooses, in undo and in redo", async () => {
  const { window, model, project } = await startChat({ "a.txt": "first\n" }, { defaultMode: "edit" });
  model.script(read("a.txt"), [write("a.txt", "agent's\n"), write("b.txt", "new\n")], "Written.");
  await window.say("Write");
  await window.finishes("Written.");
  project.write("a.txt", "mine\n");

  await window.press("Undo turn");
  await window.sees("− mine", DIALOG);
  await window.sees("+ first", DIALOG);
  await window.press("Undo 1 file");
  await window.sees("Partly undone. 1 file deleted. 1 file left as it is.");
  await window.sees("a.txt left It changed again since");
  expect([project.read("a.txt"), project.has("b.txt")]).toEqual(["mine\n", false]);

  await window.press("Undo turn");
  await window.press("Overwrite a.txt");
  await window.sees("Your edits in this file go. Its history keeps them.", DIALOG);
  expect(await window.text(DIALOG)).not.toContain("Your own later edits stay");
  await window.press("Undo 1 file");
  await window.sees("Undone. 1 file restored.");
  expect(project.read("a.txt")).toBe("first\n");

  project.write("a.txt", "touched\n");
  await window.press("Redo");
  await window.sees("− touched", DIALOG);
  await window.sees("+ mine", DIALOG);
  await window.press("Overwrite a.txt");
  await window.press("Redo 1 file");
  await window.sees("Redone. 1 file restored.");
  expect(project.read("a.txt")).toBe("mine\n");

  // A redo that conflicts must not block the one before it.
  model.script(write("c.txt", "agent's\n"), "Written again.");
  await window.say("Write more");
  await window.finishes("Written again.");
  await window.click('//*[contains(@class, "turn-card")][contains(., "c.txt")]//button[.="Undo turn"][not(@disabled)]');
  await window.press("Undo 1 file");
  await window.sees("Undone. 1 file deleted.");
  project.write("c.txt", "touched\n");
  await window.press("Redo");
  await window.press("Skip");
  await window.sees("No file changed. 1 file left as it is.");
  await window.press("Open the panel");
  await window.press("Redo the last undo");
  await window.press("Redo 1 file");
  await window.sees("Redone.");
  expect([project.read("c.txt"), project.read("b.txt")]).toEqual(["touched\n", "new\n"]);

  await window.press("Files", PANEL);
  await window.press("c.txt", PANEL);
  await window.press("History of c.txt");
  await window.click(`${DIALOG}//*[@role="option"][contains(., "The agent's edit")]`);
  await window.press("Restore this version");
  await expect.poll(() => project.read("c.txt")).toBe("agent's\n");
});

test("what a job writes shows at once, and goes only if it is ticked", async () => {
  // In a script, since a file that the command line itself writes is known to be the job's.
  const job = "until [ -e mine.txt ]; do sleep 0.2; done; echo 1 > one.txt; echo 2 > two.txt; sleep 600";
  const { window, model, project } = await startChat({ "a.txt": "old\n", "job.sh": job }, { defaultMode: "full" });
  model.script(command("sh job.sh", { background: true }), command("sed -i s/old/new/ a.txt"), "Ran.");
  await window.say("Run");
  await window.finishes("Ran.");
  await window.press("Review");
  await window.sees("a.txt", PANEL);
  project.write("mine.txt", "mine\n");
  await window.sees("two.txt", PANEL);

  await window.press("Revert all");
  await window.sees("Partly undone. 1 file restored. 3 files left as they are.");
  await window.sees("mine.txt left It changed while a job");
  expect(project.read("a.txt")).toBe("old\n");

  await window.press("Revert mine.txt");
  await window.sees("may be yours", DIALOG);
  await window.sees("Revert 0 files", DIALOG);
  await window.press("Cancel");

  await window.press("Undo turn");
  await window.sees("Undo 0 files", DIALOG);
  await window.press("Tick all uncertain files");
  await window.sees("Undo 3 files", DIALOG);
  await window.press("Undo mine.txt");
  await window.press("Undo 2 files");
  await window.sees("2 files deleted.");
  expect(["mine.txt", "one.txt", "two.txt"].map(project.has)).toEqual([true, false, false]);
});

test("a moved folder is one row, build output is folded, and another git branch is a warning", async () => {
  const build = "mkdir dist && touch dist/x.js dist/y.js";
  const files = { ".gitignore": "dist/\n", "build.sh": build, "old/a.txt": "a\n", "old/b.txt": "b\n" };
  const { window, model, project, desktop } = await startChat(files, { defaultMode: "full" });
  const git = (...args) => desktop.run("git", "-C", project.root, ...args);
  await git("init", "--initial-branch=main");
  model.script(command("mv old new"), command("sh build.sh"), "Moved.");
  await window.say("Move");
  await window.finishes("Moved.");
  await window.sees("1 file changed old/ → new/ Undo turn", TRANSCRIPT);

  await git("switch", "--create", "other");
  await window.press("Review");
  await window.sees("generated files", PANEL);
  expect(await window.text(PANEL)).not.toContain("x.js");
  await window.press("Revert all");
  await window.sees("made on main, and git is now on other", DIALOG);
  expect(project.has("new")).toBe(true);
  await window.click(CONFIRM);
  await window.sees("1 moved back.");
  expect(["old/a.txt", "new", "dist"].map(project.has)).toEqual([true, false, false]);
});

test("a move over something deleted is a row of its own, and can stay while later edits go", async () => {
  const files = { "old.bin": "small\n", "big.bin": randomBytes(3_000_000), "next/a.txt": "a\n" };
  const settings = { defaultMode: "full", undoFileLimitMb: 1, undoBudgetMb: 2 };
  const { window, model, project } = await startChat(files, settings);
  const lines = ["rm old.bin", "mv big.bin old.bin", "mv next site", "echo b >> site/a.txt"];
  model.script(...lines.map((line) => command(line)), "Moved.");
  await window.say("Move");
  await window.finishes("Moved.");
  await window.press("Review");
  await window.sees("− small big.bin → old.bin moved by mv big.bin old.bin next/ → site/", PANEL);

  await window.press("Undo turn");
  await window.press("Undo big.bin → old.bin");
  await window.sees("Something else is now at old.bin", DIALOG);
  await window.press("Undo big.bin → old.bin");
  // The rows below move up when that note goes.
  await window.loses("Something else is now at old.bin", DIALOG);
  await window.sees("Undo 4 files", DIALOG);
  await window.press("Undo next/ → site/");
  await window.press("Undo 3 files");
  await window.sees("2 files restored. 1 moved back.");
  expect([project.read("old.bin"), project.read("site/a.txt")]).toEqual(["small\n", "a\n"]);
  expect(readFileSync(project.path("big.bin")).equals(files["big.bin"])).toBe(true);
});

test("going back and editing a message leave branches that Redo or the list opens again", async () => {
  const { window, model, project } = await startChat({}, { defaultMode: "edit" });
  model.script(write("one", "1"), "Made one.", [write("two", "2"), write("three", "3")], "Made two.", "Forked.");
  await window.say("First");
  await window.finishes("Made one.");
  await window.say("Second");
  await window.finishes("Made two.");
  const pressOn = (message, label) => window.click(`(//button[@aria-label="${label}"])[${message}][not(@disabled)]`);

  await pressOn(2, "Go back to before this message");
  await window.press("Go back");
  await window.loses("Made two.", TRANSCRIPT);
  await expect.poll(() => window.value("Message")).toBe("Second");
  expect([project.has("one"), project.has("two")]).toEqual([true, false]);
  await window.press("Review");
  await window.press("Revert", PANEL);
  await window.sees("Undone. 1 file deleted.");
  await window.press("Redo the last undo");
  await window.press("Redo 1 file");
  await window.sees("Redone.");
  await window.press("Redo the last undo");
  await window.sees("1 turn of the chat comes back.", DIALOG);
  await window.press("Redo", DIALOG);
  await window.sees("Made two.", TRANSCRIPT);
  await expect.poll(() => [project.has("one"), project.has("two")]).toEqual([true, true]);

  project.write("two", "mine");
  await pressOn(2, "Edit this message");
  await window.fill("Edited message", " thoughts");
  await window.press("Send from here");
  await window.finishes("Forked.");
  await window.sees("These files stayed as they are", TRANSCRIPT);
  expect(model.heard()).toContain("Second thoughts");
  expect(model.heard()).not.toContain("Made two.");
  expect([project.read("two"), project.has("three")]).toEqual(["mine", false]);

  await window.press("Redo the last undo");
  await window.sees("three new", DIALOG);
  await window.press("Cancel");
  expect(project.has("three")).toBe(false);

  await window.press("1 other branch");
  await window.press("Open Second");
  await window.sees("Made two.", TRANSCRIPT);
  await pressOn(1, "Go back to before this message");
  await window.press("Go back");
  await window.loses("Made one.", TRANSCRIPT);
  await window.press("2 other branches");
  await window.click(`${DIALOG}//button[.="Open"]`);
  await window.sees("Made one.", TRANSCRIPT);
  expect(project.has("one")).toBe(false);
});

test("a diff of 20,000 lines is drawn only near the view", async () => {
  const { window, model } = await startChat({}, { defaultMode: "full" });
  model.script(command("seq -f 'value = %g' 20000 > big.py"), "Generated.");
  await window.say("Generate");
  await window.press("Review");
  await window.sees("value = 1 ", PANEL);
  await expect
    .poll(async () => {
      await window.browser.execute(() => document.querySelector(".changed-files").scrollTo(0, 1e9));
      return window.text(PANEL);
    })
    .toContain("value = 20000");
  await expect.poll(() => window.count(`${PANEL}//*[contains(@class, "diff-line")]`)).toBeLessThan(1_000);
});

test("an undo that takes long says so, and Stop leaves the files as they were", async () => {
  const { desktop, window, model, project } = await startChat({ "a.txt": "a\n" }, { defaultMode: "full" });
  model.script(command("rm a.txt"), "Deleted.");
  await window.say("Tidy up");
  await window.finishes("Deleted.");
  await window.press("Undo turn");
  await window.sees("by rm a.txt", DIALOG);

  const holding = 'exec flock "$BELAY_HOME"/journal/*/lock -c "echo held; sleep 600"';
  const otherProcess = desktop.start("sh", ["-c", holding]);
  await otherProcess.firstLine();
  await window.click(CONFIRM);
  await window.sees("Getting ready", DIALOG);
  await window.press("Stop", DIALOG);
  await window.sees("Whatever was written has been put back.", DIALOG);
  await otherProcess.stop();
  expect(project.has("a.txt")).toBe(false);

  await window.click(CONFIRM);
  await window.sees("1 file restored.");
});
