import { expect, test } from "vitest";
import { startDesktop } from "./support/desktop";
import { command, edit, MODEL, read, startModel } from "./support/model";
import { enterProvider, FIX, INVOICER, makeProject, TOTAL } from "./support/project";
import { APPROVAL, DIALOG, openWindow, SIDEBAR, TRANSCRIPT } from "./support/window";

const KEY = "dummy-key-5f3a9c";

const filesWithKey = (desktop) =>
  desktop.run("grep", "-rlF", KEY, desktop.home).catch((error) => (error.code === 1 ? "" : Promise.reject(error)));

test("a new user picks a folder, gets a failing test fixed, and finds the chat and the key after a restart", async () => {
  const [desktop, model] = [await startDesktop(), await startModel()];
  await desktop.startKeyring();
  const project = makeProject(desktop, INVOICER);
  let window = await openWindow(desktop);

  await window.press("Open a folder…");
  await desktop.chooseFolder(project.root);
  await window.sees("~/code/invoicer");
  await enterProvider(window, model, KEY);
  await window.click(`//button[@title="${MODEL}"]`);

  model.script(
    [read("billing/total.py"), command("pytest -q")],
    ["Each line is rounded **before** the sum.", edit("billing/total.py", ...FIX)],
    command("touch unwanted"),
    command("pytest -q tests"),
    "Fixed.",
  );
  await window.say("Totals are a cent off");
  await window.sees("In ~/code/invoicer", APPROVAL);
  await window.press("Run once");
  await window.sees("1 failed", TRANSCRIPT);

  await window.sees("exact.quantize(cent, ROUND_HALF_UP)", APPROVAL);
  expect(project.read("billing/total.py")).toBe(TOTAL);
  await window.press("Apply");
  await window.sees("touch unwanted", APPROVAL);
  await window.press("Deny");
  await window.sees("pytest -q tests", APPROVAL);
  await window.press("Run once");
  await window.finishes("Fixed.");
  await window.sees("1 passed", TRANSCRIPT);
  await window.sees("cost unknown", TRANSCRIPT);
  expect(project.read("billing/total.py")).toBe(TOTAL.replace(...FIX[0]).replace(...FIX[1]));
  expect(project.has("unwanted")).toBe(false);

  await window.kill();
  window = await openWindow(desktop);
  await window.press("Totals are a cent off", SIDEBAR);
  await window.sees("1 passed", TRANSCRIPT);
  model.script("You are welcome.");
  await window.say("Thanks");
  await window.finishes("You are welcome.");
  expect(model.heard()).toContain("Totals are a cent off");
  expect(model.requests.at(-1).authorization).toBe(`Bearer ${KEY}`);
  expect(await desktop.run("secret-tool", "lookup", "service", "Belay")).toBe(KEY);
  expect(await filesWithKey(desktop)).toBe("");
});

test("without a keyring the key lasts for this run, and a refused key leads to its setting", async () => {
  const [desktop, model] = [await startDesktop(), await startModel()];
  const window = await openWindow(desktop, [makeProject(desktop, {}).root]);
  await enterProvider(window, model, "wrong");
  await window.sees("lasts only until Belay quits");
  await expect.poll(window.focused).toBe("Model id");
  await window.fill("Model id", "any-id\uE007");

  model.script({ status: 401, message: "Incorrect API key" }, "pong", "Hello.");
  await window.say("Hi");
  await window.finishes("Incorrect API key");
  await window.press("Set the key");
  await window.press("Edit openai-compatible");
  await window.fill("API key", KEY);
  await window.press("Save");
  await window.press("Test connection");
  await window.sees("any-id answered.", DIALOG);
  await window.press("Close");
  await window.press("Try again");
  await window.finishes("Hello.");
  expect(await window.text(TRANSCRIPT)).toMatch(/You let it go on Hello\./);
  expect(model.requests.at(-1)).toMatchObject({ model: "any-id", authorization: `Bearer ${KEY}` });
  expect(await filesWithKey(desktop)).toBe("");
});

test("a local server that runs is offered, and one click leads to its models", async ({ skip }) => {
  // Both usual ports must be the test's own. The one in Ollama's place does not answer as Ollama does.
  const [, model] = await Promise.all([11434, 1234].map((port) => startModel(port))).catch(() =>
    skip("Ollama's or LM Studio's port is in use"),
  );
  const desktop = await startDesktop();
  const window = await openWindow(desktop, [makeProject(desktop, {}).root], { BELAY_NO_LOCAL_SEARCH: "" });
  await window.sees("LM Studio running on this computer");
  await window.loses("Use Ollama");
  await window.press("Use LM Studio");
  await window.click(`//button[@title="${MODEL}"]`);
  model.script("Hello.");
  await window.say("Hi");
  await window.finishes("Hello.");
});
