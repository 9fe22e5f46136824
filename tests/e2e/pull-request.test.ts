/** The review view: comments, corrections, findings, and a commit that leaves the user's own work alone. */

import { execFileSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import chinese from "../../ui/src/locales/zh-CN.json";
import { seriousFindings } from "./support/axe";
import { command, edit, read } from "./support/model";
import { startChat } from "./support/project";
import { APPROVAL } from "./support/window";

const REVIEW = '//section[@class="review"]';
const LOOKS = [
  { name: "dark-zh", theme: "dark", language: "zh-CN", size: [900, 600] },
  { name: "light", theme: "light", language: "en", size: [1280, 800] },
];

/** Sixty lines, `row_1 = 1` to `row_60 = 60`, of which `changed` gives some another name. */
const rows = (changed = {}) =>
  Array.from({ length: 60 }, (_, at) => `${changed[at + 1] ?? "row"}_${at + 1} = ${at + 1}\n`).join("");
const change = (path, ...numbers) => edit(path, ...numbers.map((at) => [`row_${at} =`, `agent_${at} =`]));
const changedLines = (diff) => diff.split("\n").filter((line) => /^[+-]\w/.test(line));

/** A change of language draws everything anew, so `open` opens again what that closed. */
async function photograph(window, screen, open = async (_translate) => {}) {
  for (const { name, theme, language, size } of LOOKS) {
    const preferences = { ...(await window.invoke("preferences_get")), theme, language };
    await window.invoke("preferences_set", { preferences });
    await window.browser.setWindowRect(0, 0, ...size);
    await window.browser.execute(() => globalThis.dispatchEvent(new Event("focus")));
    await expect.poll(() => window.count(`/html[@data-theme="${theme}"][@lang="${language}"]`)).toBe(1);
    await open((text) => (language === "en" ? text : chinese[text]));
    await expect
      .poll(() => window.count('//*[contains(@class, "line-code")]//*[contains(@style, "color")]'))
      .toBeGreaterThan(0);
    expect.soft(await seriousFindings(window), `${screen}-${name}`).toEqual([]);
    await window.photograph(`${screen}-${name}`);
  }
}

test("review, comment, correct, commit only the agent's hunks and push, beside the user's own work", async () => {
  const files = { "src/rows.py": rows(), "a/old.txt": "one\ntwo\nthree\n", "a/run.sh": "true\nexit\n" };
  const { window, model, project, desktop } = await startChat(files, { defaultMode: "full" });
  const git = (...args) => execFileSync("git", args, { cwd: project.root, env: desktop.env, encoding: "utf8" });
  const remote = join(desktop.home, "remote.git");
  git("init", "-q", "--bare", remote);
  git("init", "-q", "-b", "main");
  git("config", "user.name", "Ada");
  git("config", "user.email", "ada@example.com");
  git("remote", "add", "origin", remote);
  git("add", ".");
  git("commit", "-qm", "Add the rows");
  project.write("src/rows.py", rows({ 2: "staged" }));
  git("add", ".");
  project.write("src/rows.py", rows({ 2: "staged", 58: "unstaged" }));
  const usersWork = () => [changedLines(git("diff", "--cached")), changedLines(git("diff"))];
  const before = usersWork();

  model.script(read("src/rows.py"), change("src/rows.py", 15, 40), command("echo Renamed. > NOTES.md"), "Changed.");
  await window.say("Rename two rows");
  await window.finishes("Changed.");
  await window.press("Open the full review of this turn");
  await window.press("Side by side");
  await window.sees("+ agent_15 = 15", REVIEW);
  await window.press("Show 11 unchanged lines");
  await window.sees("staged_2 = 2", REVIEW);
  await window.press("Comment on line 15");
  await expect.poll(window.focused).toBe("Comment on src/rows.py:15");
  await window.fill("Comment on src/rows.py:15", "Why this name?");
  await window.press("Comment on removed line 40");
  await window.fill("Comment on src/rows.py, removed line 40", "Who used this?");
  await photograph(window, "review");

  model.script("It says who wrote it. Nobody did.");
  await window.press("Send 2 comments");
  await window.loses("Send 2 comments", REVIEW);
  await expect.poll(model.heard).toContain(String.raw`src/rows.py:15\n> agent_15 = 15\nWhy this name?`);
  expect(model.heard()).toContain(String.raw`removed line 40\n> row_40 = 40\nWho used this?`);
  await window.loses("The agent is working", REVIEW);

  await window.browser.$('//button[@aria-label="Comment on line 15"]').moveTo();
  await window.press("Correct line 15");
  await window.retype("Corrected line", "better_15 = 15");
  await window.press("Save");
  await window.sees("+ better_15 = 15", REVIEW);

  project.write(".git/hooks/pre-commit", "#!/bin/sh\necho 'lint: names must be nouns'\nexit 1\n");
  chmodSync(project.path(".git/hooks/pre-commit"), 0o755);
  model.script("Rename two rows");
  await window.press("Commit…");
  await window.press("Draft a message");
  await expect.poll(() => window.value("Commit message")).toBe("Rename two rows");
  await window.press("Commit");
  await window.sees("lint: names must be nouns", REVIEW);
  await window.photograph("review-hook");
  model.script("They are nouns.");
  await window.press("Send to the agent");
  await expect.poll(model.heard).toContain("lint: names must be nouns");
  await window.loses("The agent is working", REVIEW);

  rmSync(project.path(".git/hooks/pre-commit"));
  await window.press("Cancel");
  await photograph(window, "review-commit", (translate) => window.press(translate("Commit…")));
  await window.press("Include NOTES.md");
  await window.press("Commit");
  await window.sees(": Rename two rows", REVIEW);
  await window.loses("better_15", REVIEW);
  await window.press("Push");
  await expect.poll(() => git("ls-remote", "origin", "main")).toContain(git("rev-parse", "HEAD").trim());
  expect(git("--git-dir", remote, "show", "main:src/rows.py")).toBe(rows({ 15: "better", 40: "agent" }));
  expect(usersWork()).toEqual(before);
  expect(git("status", "--short")).toBe("MM src/rows.py\n?? NOTES.md\n");

  await window.press("Git branch: main");
  await window.press("New branch…");
  await window.fill("Name", "notes");
  await window.press("Create and switch");
  await expect.poll(() => git("branch", "--show-current")).toBe("notes\n");
  git("mv", "a/old.txt", "a/new.txt");
  project.write("a/run.sh", "\uFEFF  true\r\nexit");
  chmodSync(project.path("a/run.sh"), 0o755);
  await window.press("Scope: Turn 1");
  await window.press("All that is uncommitted");
  for (const text of ["+ staged_2 = 2", "a/old.txt → a/new.txt renamed", "644 → 755", "no line end"]) {
    await window.sees(text, REVIEW);
  }
  await window.photograph("review-uncommitted");
  await window.press("Hide changes of white space");
  await window.sees("Hidden, since only white space changed.", REVIEW);
  await window.press("Scope: All that is uncommitted");
  await window.press("The branch against its base");
  await expect.poll(() => window.count('//button[contains(@aria-label, "Base: ")][contains(., "main")]')).toBe(1);
  await window.photograph("review-branch");
});

test("an edit is applied in part, findings land on lines, keys judge hunks, and a long diff draws few rows", async () => {
  const { window, model, project } = await startChat({ "rows.py": rows() });
  const holds = (changed) => expect.poll(() => project.read("rows.py")).toBe(rows(changed));
  model.script(read("rows.py"), ["These names say who wrote them.", change("rows.py", 10, 25, 40)], "Changed.");
  await window.say("Rename three rows");
  await window.sees("These names say who wrote them.", APPROVAL);
  await window.press("Show 6 unchanged lines");
  await window.sees("row_1 = 1", APPROVAL);
  await photograph(window, "review-approval");
  await window.press("Include the hunk at rows.py:22");
  await window.fill("What to do instead", "Leave the middle one");
  await window.press("Apply");
  await window.finishes("Changed.");
  await holds({ 10: "agent", 40: "agent" });
  expect(model.heard()).toContain("Leave the middle one");

  model.script("- `rows.py:10`: This name is vague.");
  await window.press("Open the full review of this turn");
  await window.press("Ask for a review");
  await window.sees("+ agent_10 = 10 This name is vague.", REVIEW);
  await window.loses("The agent is working", REVIEW);
  await window.photograph("review-finding");
  await window.press("Make it a comment");
  await window.sees("Send 1 comment", REVIEW);
  await window.press("Remove the comment");
  await window.keys("x", "j", "j", "x");
  await holds({ 10: "agent" });
  await window.loses("agent_40", REVIEW);
  await window.keys("j", "y");
  await window.sees("Kept", REVIEW);
  await window.keys("v");
  await window.sees("1 of 1 viewed", REVIEW);
  await window.keys("Escape");
  await window.sees("Show on the lines");
  await window.photograph("review-report");

  model.script(command(`seq -f 'value_%g = "${"long ".repeat(60)}"' 20000 > long.py`), "Written.");
  await window.say("Write a long file");
  await window.press("Run once");
  await window.finishes("Written.");
  await window.click('(//button[@aria-label="Open the full review of this turn"])[last()]');
  await window.sees("value_1 =", REVIEW);
  await window.press("Wrap long lines");
  await expect
    .poll(async () => {
      await window.browser.execute(() => document.querySelector(".review .diff-rows").scrollTo(0, 1e8));
      return window.text(REVIEW);
    })
    .toContain("value_20000 =");
  expect(await window.count(`${REVIEW}//*[contains(@class, "review-line")]`)).toBeLessThan(150);
  await window.sees("long.py", '//*[@class="pinned"]');
  await window.browser.execute(() => document.querySelector(".review .sideways").scrollTo(40, 0));
  await window.photograph("review-long");
});

test("reverting a renamed file moves it back", async () => {
  const { window, model, project } = await startChat({ "old.txt": "text\n" }, { defaultMode: "full" });
  model.script(command("mv old.txt new.txt"), "Moved.");
  await window.say("Rename it");
  await window.finishes("Moved.");
  await window.keys("ctrl+g");
  await window.click(`${REVIEW}//button[starts-with(@aria-label, "Revert ")][not(@disabled)]`);
  await window.press("Undo 2 files");
  await expect.poll(() => [project.has("old.txt"), project.has("new.txt")]).toEqual([true, false]);
});
