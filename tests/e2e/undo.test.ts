import { chmodSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { call, command, edit, read } from "./support/model";
import { FIX, INVOICER, startChat, TOTAL } from "./support/project";
import { DIALOG, PANEL, TRANSCRIPT } from "./support/window";

const FILE = "billing/total.py";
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
  await window.sees("Redone.");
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

test("a conflict shows both sides, and stays until the user chooses", async () => {
  const { window, model, project } = await startChat({ "a.txt": "first\n" }, { defaultMode: "edit" });
  model.script(read("a.txt"), [write("a.txt", "agent's\n"), write("b.txt", "new\n")], "Written.");
  await window.say("Write");
  await window.finishes("Written.");
  project.write("a.txt", "mine\n");

  await window.press("Undo turn");
  await window.sees("− mine", DIALOG);
  await window.sees("+ first", DIALOG);
  await window.press("Undo 1 file");
  await window.sees("changed again since: a.txt");
  expect([project.read("a.txt"), project.has("b.txt")]).toEqual(["mine\n", false]);

  await window.press("Undo turn");
  await window.press("Overwrite a.txt");
  await window.press("Undo 1 file");
  await expect.poll(() => project.read("a.txt")).toBe("first\n");
  await window.loses("changed again since");
  await window.press("Redo");
  await expect.poll(() => project.read("a.txt")).toBe("mine\n");
});

test("what changed while a job ran is undone only if it is ticked", async () => {
  const { window, model, project } = await startChat({}, { defaultMode: "full" });
  model.script(command("sleep 600", { background: true }), command("echo x > maybe.txt"), "Ran.");
  await window.say("Run");
  await window.finishes("Ran.");
  await window.press("Undo turn");
  await window.sees("uncertain", DIALOG);
  await window.sees("Undo 0 files", DIALOG);
  await window.press("Undo maybe.txt");
  await window.press("Undo 1 file");
  await window.sees("1 file restored.");
  expect(project.has("maybe.txt")).toBe(false);
});

test("going back takes the files and the chat, and editing a message forks the chat", async () => {
  const { window, model, project } = await startChat({}, { defaultMode: "edit" });
  model.script(write("one", "1"), "Made one.", write("two", "2"), "Made two.", "Forked.");
  await window.say("First");
  await window.finishes("Made one.");
  await window.say("Second");
  await window.finishes("Made two.");
  const ofSecond = (label) => `(//button[@aria-label="${label}"])[2][not(@disabled)]`;

  await window.click(ofSecond("Go back to before this message"));
  await window.press("Go back");
  await window.loses("Made two.", TRANSCRIPT);
  await expect.poll(() => window.value("Message")).toBe("Second");
  expect([project.has("one"), project.has("two")]).toEqual([true, false]);
  await window.press("Redo");
  await window.sees("Made two.", TRANSCRIPT);
  await expect.poll(() => project.has("two")).toBe(true);

  await window.click(ofSecond("Edit this message"));
  await window.fill("Edited message", " thoughts");
  await window.press("Send from here");
  await window.finishes("Forked.");
  expect(model.heard()).toContain("Second thoughts");
  expect(model.heard()).not.toContain("Made two.");
  expect(project.has("two")).toBe(false);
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
