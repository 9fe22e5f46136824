import { expect, test } from "vitest";
import { call, pause, read } from "./support/model";
import { startChat } from "./support/project";
import { APPROVAL, DIALOG, SIDEBAR, TRANSCRIPT } from "./support/window";

const section = (name) => `//section[@aria-label="${name}"]`;
const todos = (...statuses) =>
  call("update_todos", { todos: statuses.map((status, at) => ({ content: ["Find the bug", "Fix it"][at], status })) });

test("a question takes a choice or the user's own words, with no dialog", async () => {
  const { window, model } = await startChat();
  const ask = (question, options) => call("ask_followup_question", { question, options });
  model.script(ask("Which rounding?", ["Half up", "Half even"]), ask("Which currency?"), "Noted.");
  await window.say("Go");
  await window.sees("Which rounding?", section("Question"));
  expect(await window.count(`${APPROVAL} | ${DIALOG}`)).toBe(0);
  await window.photograph("question");
  await window.press("Half even");
  await window.sees("Which currency?", section("Question"));
  await window.fill("Your answer", "Yen\uE007");
  await window.finishes("Which rounding? Half even Which currency? Yen Noted.");
  expect(model.heard()).toMatch(/answered: Half even.*answered: Yen/);
});

test("the checklist follows the work, and the result and the summary show", async () => {
  const { window, model } = await startChat({ "AGENTS.md": "Be brief." });
  const [first, second] = [pause(), pause()];
  model.script(
    todos("in_progress", "pending"),
    [first.held, todos("completed", "in_progress")],
    [second.held, todos("completed", "completed")],
    call("attempt_completion", { result: "The **total** rounds once." }),
  );
  await window.say("Go");
  await window.sees("0 of 2 done Find the bug Fix it", section("Checklist"));
  first.release();
  await window.sees("1 of 2 done", section("Checklist"));
  await window.photograph("checklist");
  second.release();
  await window.finishes("Result The total rounds once.");
  expect(await window.count(section("Checklist"))).toBe(0);

  await window.click('//*[@title="Context and cost"]');
  await window.sees("Tool descriptions", DIALOG);
  await window.photograph("context");
  model.script("The user wanted the total to round once. The bug was found and fixed, and nothing is left to do.");
  await window.press("Summarise the chat so far");
  await window.press("Summarised older history");
  await window.finishes("nothing is left to do.");
  expect((await window.text(TRANSCRIPT)).match(/Instructions from \S*AGENTS\.md/g)).toHaveLength(1);
});

test("a message steers a turn or follows it, and one left over waits for the user", async () => {
  const { window, model } = await startChat({ "a.txt": "a" });
  const { held, release } = pause();
  const add = async (text, button) => {
    await window.fill("Message", text);
    await window.press(button);
    await expect.poll(() => window.value("Message")).toBe("");
  };
  model.script(["Looking.", held, read("a.txt")], "With tabs.", ["Testing.", pause().held], "Linted.");
  await window.say("Go");
  await window.sees("Looking.", TRANSCRIPT);
  await add("Use tabs", "Steer");
  for (const text of ["Then test", "Never mind", "Then lint"]) await add(text, "Queue");
  await window.sees("Use tabs at the next step Then test after this turn", section("Waiting messages"));
  await window.photograph("queue");
  await window.press("Remove this message", '//div[button="Never mind"]');
  release();
  await window.sees("Testing.", TRANSCRIPT);
  const lastSaid = model.requests.map(({ messages }) => JSON.stringify(messages.at(-1)));
  expect(lastSaid.slice(1)).toEqual([expect.stringContaining("Use tabs"), expect.stringContaining("Then test")]);

  await window.press("Stop");
  await window.sees("Then lint not sent", section("Waiting messages"));
  await window.press("Send now");
  await window.finishes("Linted.");
  expect(await window.text(TRANSCRIPT)).toMatch(/Use tabs With tabs\..*Then test Testing\..*Then lint Linted\./);
  expect(model.heard()).not.toContain("Never mind");
});

test("a sub-task unfolds while it runs, and stays out of the sidebar", async () => {
  const { window, model } = await startChat({ "a.txt": "a" });
  const { held, release } = pause();
  const row = `${TRANSCRIPT}//button[span="Sub-task"]`;
  model.script(
    call("new_task", { prompt: "Survey the files" }),
    read("a.txt"),
    ["One file, ", held, "no more."],
    "Done.",
  );
  await window.say("Go");
  await window.click(row);
  await window.sees("Read a.txt One file,", section("Sub-task"));
  await window.photograph("sub-task");
  release();
  await window.sees("One file, no more.", section("Sub-task"));
  await window.finishes("Done.");
  expect(await window.text(SIDEBAR)).not.toContain("Survey");

  await window.browser.refresh();
  await window.click(row);
  await window.sees("One file, no more.", section("Sub-task"));
});
