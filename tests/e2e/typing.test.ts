import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { call, command, pause } from "./support/model";
import { startChat } from "./support/project";
import { APPROVAL, DIALOG, SIDEBAR, TRANSCRIPT } from "./support/window";

const QUEUE = '//section[@aria-label="Waiting messages"]';
const ask = (question, options) => call("ask_followup_question", { question, options });

test("a double click does one thing, and a held message goes only by its own button", async () => {
  const { window, model } = await startChat();
  const options = ["**Yes**", "No"];
  model.script(ask("First `one`?", options), ask("Second one?", options), ["Working.", pause().held], "Sent.");
  await window.fill("Message", "Go");
  await window.doubleClick("Send");
  await window.doubleClick("No");
  await window.sees("First one? No", TRANSCRIPT);
  await window.type("Later");
  await window.keys("Return");
  await window.sees("Second one? Later Working.", TRANSCRIPT);

  for (const text of ["Aaa", "Bbb", "Ccc", "Ddd"]) {
    await window.fill("Message", text);
    await window.press("Queue");
    await window.sees(`${text} after this turn`, QUEUE);
  }
  await window.doubleClick("Remove this message", '//div[button="Bbb"]');
  await window.loses("Bbb", QUEUE);
  await window.doubleClick("Move back to the draft", '//div[button="Ccc"]');
  await window.doubleClick("Stop");
  await window.sees("Aaa not sent Send now Ddd not sent", QUEUE);
  await window.press("Send now", '//div[button="Ddd"]');
  await window.finishes("Sent.");
  expect(await window.value("Message")).toBe("Ccc");
  expect(model.heard()).not.toMatch(/Aaa|Bbb|Ccc/);

  await window.press("Mode: Ask first");
  await window.press("Plan");
  await window.sees("Plan", '//*[@class="composer"]');
  expect(await window.text(TRANSCRIPT)).not.toContain("Start the work");
});

test("words that are typed around an approval are kept, and never approve", async () => {
  const { window, model, project } = await startChat();
  const { held, release } = pause();
  model.script([held, command("touch first")], command("touch second"), "Done.");
  await window.say("Go");
  await window.type("Use the");
  release();
  await window.sees("Waiting for you");
  await sleep(1_200);
  await window.type(" makefile");
  await expect.poll(() => window.value("Message")).toBe("Use the makefile");

  await window.armed();
  await window.click(`${APPROVAL}//h2`);
  await window.type("no way");
  await window.keys("ctrl+Return");
  await window.sees("touch second", APPROVAL);
  await window.type("be quick");
  await window.press("Run once");
  await window.finishes("Done.");
  expect([project.has("first"), project.has("second")]).toEqual([false, true]);
  expect(model.heard()).toContain("and said: no way");
  expect(await window.value("Message")).toBe("Use the makefile\n\nbe quick");
});

test("words that are typed at an open menu choose nothing in it", async () => {
  const { window, model, project } = await startChat();
  model.script(command("touch first"), "Understood.");
  await window.press("Mode: Ask first");
  await window.sees("Full access");
  await window.type("fix the bug");
  await window.keys("Return");
  await window.armed();
  await window.click('//button[starts-with(., "Always allow")]');
  await window.sees("Everywhere");
  await window.type(" explain first");
  await window.keys("Return");
  await window.finishes("Understood.");
  expect(project.has("first")).toBe(false);
  expect(model.heard()).toMatch(/fix the bug.*explain first/s);
});

test("every field keeps its draft across chats, dialogs, a reload and a kill, as does the reply so far", async () => {
  const { window: first, model, open } = await startChat();
  const openServers = async (window) => {
    await window.press("Settings", SIDEBAR);
    await window.press("MCP servers", DIALOG);
  };
  model.script("One.", ask("Which?"), ["Half a reply", pause().held]);
  await first.say("Alpha");
  await first.finishes("One.");
  await first.click('//*[@class="user-message"]');
  await first.press("Edit this message");
  await first.fill("Edited message", " edited");
  await first.keys("Escape");
  await openServers(first);
  await first.fill("Paste a configuration", "{ half");
  await first.press("Web", DIALOG);
  await first.press("Close", DIALOG);

  await first.say("Ask me");
  await first.fill("Your answer", "The blue");
  await first.press("New chat", SIDEBAR);
  await first.say("Beta");
  await first.sees("Half a reply", TRANSCRIPT);
  await first.fill("Message", "Unsent");
  await first.click('//nav//button[contains(., "Alpha")]');
  await first.browser.refresh();
  expect(await first.value("Your answer")).toBe("The blue");
  await first.kill();

  const window = await open();
  await window.press("Beta", SIDEBAR);
  await window.sees("Half a reply Belay quit during this turn.", TRANSCRIPT);
  expect(await window.value("Message")).toBe("Unsent");
  await window.press("Alpha", SIDEBAR);
  await expect.poll(() => window.value("Message")).toBe("The blue");
  await window.click('//*[@class="user-message"]');
  await window.press("Edit this message");
  expect(await window.value("Edited message")).toContain(" edited");
  await window.press("Cancel");
  await openServers(window);
  expect(await window.value("Paste a configuration")).toBe("{ half");
});
