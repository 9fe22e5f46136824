import { expect, test } from "vitest";
import { call, command, pause, read } from "./support/model";
import { makeProject, startChat } from "./support/project";
import { APPROVAL, SIDEBAR, TRANSCRIPT } from "./support/window";

test("a reload in mid-run finds the stream, the open dialog and the draft again", async () => {
  const { window, model, project } = await startChat();
  const { held, release } = pause();
  model.script(["First half, ", held, "second half.", command("touch made")], "Made it.");
  await window.say("Go");
  await window.sees("First half,", TRANSCRIPT);
  await window.fill("Message", "unsent");
  await window.browser.refresh();
  await window.sees("First half,", TRANSCRIPT);
  release();
  await window.sees("touch made", APPROVAL);
  await window.browser.refresh();
  await window.press("Run once");
  await window.finishes("Made it.");
  expect(await window.text(TRANSCRIPT)).toMatch(/^Go First half, second half\. touch made /);
  expect([project.has("made"), await window.value("Message")]).toEqual([true, "unsent"]);
});

test("a chat that was killed in mid-turn says so, and goes on", async () => {
  const { window: first, model, open } = await startChat();
  model.script(command("touch a"), "Back again.");
  await first.say("Go");
  await first.sees("touch a", APPROVAL);
  await first.kill();
  const window = await open();
  await window.press("Go", SIDEBAR);
  await window.finishes("Belay quit during this turn.");
  await window.press("Continue");
  await window.finishes("Back again.");
});

test("a reply's code is coloured under the CSP, and its HTML and images load nothing", async () => {
  const { window, model } = await startChat();
  model.script(
    `<img src=x onerror="document.title='ran'">\n\n![cat](${model.url}/cat.png)\n\n\`\`\`rust\nfn main() {}\n\`\`\`\n\nThe end.`,
  );
  await window.say("Show");
  await window.finishes("The end.");
  await window.sees("<img src=x onerror=", TRANSCRIPT);
  await expect.poll(() => window.count('//span[.="fn"][contains(@style, "keyword")]')).toBe(1);
  expect([await window.count("//img"), await window.browser.getTitle()]).toEqual([0, "Belay"]);
});

test("a rate limit counts down, and Stop does not wait for it", async () => {
  const { window, model } = await startChat();
  model.script({ status: 429, message: "Slow down", headers: { "retry-after": "55" } });
  await window.say("Hi");
  await expect.poll(() => window.text(TRANSCRIPT)).toMatch(/Slow down.* Trying again in \d+ s/);
  await window.press("Stop");
  await window.finishes("Stopped.");
  expect(model.requests).toHaveLength(1);
});

test("a folder outside can be added from the failed read", async () => {
  const { window, model, desktop } = await startChat();
  const path = makeProject(desktop, { "api.md": "the words outside" }, "library").path("api.md");
  model.script(read(path), "I can't.", read(path), "Now I can.");
  await window.say("Read it");
  await window.finishes("I can't.");
  expect(model.heard()).not.toContain("the words outside");
  await window.click('//button[contains(., "Let the model read")]');
  await window.sees("can now read");
  await window.say("Again");
  await window.finishes("Now I can.");
  expect(model.heard()).toContain("the words outside");
});

test("a plan changes nothing until its button starts the work", async () => {
  const { window, model, project } = await startChat({}, { defaultMode: "edit" });
  const write = call("write_file", { path: "a", content: "x" });
  model.script(write, "The plan: write a.", write, "Written.");
  await window.press("Mode: Edit freely");
  await window.press("Plan");
  await window.say("Plan it");
  await window.finishes("The plan: write a.");
  expect(project.has("a")).toBe(false);
  await window.press("Start the work");
  await window.finishes("Written.");
  expect(project.read("a")).toBe("x");
});

test("a long chat follows its end, and draws only the rows near it", async () => {
  const { window, model } = await startChat({}, { maxSteps: 150 });
  model.script(
    ...Array.from({ length: 150 }, (_, step) => [`Step ${step}.`, call("search_files", { pattern: `word${step}` })]),
  );
  await window.say("Search");
  await window.finishes("Paused at the step limit.");
  await window.loses("Step 0.", TRANSCRIPT);
});
