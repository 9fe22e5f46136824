import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { startDesktop } from "./support/desktop";
import { MODEL, pause, startModel } from "./support/model";
import { makeProject, startChat, writeSettings } from "./support/project";
import { DIALOG, openWindow, SIDEBAR, TRANSCRIPT } from "./support/window";

async function startCatalogue(data) {
  const server = createServer((_, response) => response.end(JSON.stringify(data)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}/api.json`;
}

test("Settings tests an account without a model, keeps an effort for one model, and refreshes the catalogue", async () => {
  const [desktop, model] = [await startDesktop(), await startModel()];
  const account = { provider: "openai-compatible", baseUrl: model.url };
  writeSettings(desktop, { providers: { local: account, spare: account }, model: { account: "local", model: "mine" } });
  const url = await startCatalogue({ openai: { models: { novel: { tool_call: true } } } });
  const window = await openWindow(desktop, [makeProject(desktop, {}).root], { BELAY_CATALOGUE_URL: url });
  await window.press("Settings", SIDEBAR);
  model.script("OK");
  await window.press("Test connection", `${DIALOG}//*[@class="card"][contains(., "spare")]`);
  await window.sees(`${MODEL} answered.`, DIALOG);
  expect(model.requests[0].tools).toHaveLength(1);

  await window.click('//select[@aria-label="Reasoning effort"]/option[.="low"]');
  await window.press("Refresh", DIALOG);
  await window.sees("Models listed: 1.", DIALOG);
  await window.photograph("model-settings");
  await window.press("Close");
  model.script({ status: 400, message: "reasoning_effort is not supported" }, "Hello.");
  await window.say("Hi");
  await window.finishes("refused `effort: low` for mine");
  expect(model.requests.slice(1).map((request) => request.reasoning_effort)).toEqual(["low", undefined]);
});

test("a call that is written as text shows progress and runs, and a change that is only claimed is told", async () => {
  const { window, model } = await startChat({ "a.py": "x = 1\n" });
  const { held, release } = pause();
  const written = ['<tool_call>{"name": "read_file", ', held, '"arguments": {"path": "a.py"}}</tool_call>'];
  model.script(written, "I have fixed a.py.", "I have fixed it.");
  await window.say("Fix a.py");
  await window.sees("The model is writing (33 characters)", TRANSCRIPT);
  release();
  await window.finishes("Nothing was changed");
  expect(model.heard()).toContain("x = 1");
  expect(await window.text(TRANSCRIPT)).not.toContain("tool_call");
  await window.photograph("nothing-changed");
});
