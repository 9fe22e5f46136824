import { join } from "node:path";
import { expect, test } from "vitest";
import { edit, read } from "./support/model";
import { startChat } from "./support/project";
import { PANEL } from "./support/window";

const TSC = join(import.meta.dirname, "../servers/node_modules/.bin/tsc");
const ERROR = "Type 'string' is not assignable to type 'number'.";
const TEXT = "export const price: number = 10;\nexport const stock = 5;\n";

test("the review and the viewer mark an error under its line, until it is cured", async () => {
  const languageServers = { typescript: { command: TSC, args: ["--lsp", "--stdio"], extensions: ["ts"] } };
  const { window, model, project } = await startChat({ "shop.ts": TEXT }, { defaultMode: "auto", languageServers });
  model.script(read("shop.ts"), edit("shop.ts", ["10", '"ten"']), "Changed.");
  await window.say("Spell the price");
  await window.finishes("Changed.");

  await window.press("Review");
  await window.sees(ERROR, PANEL);
  expect(await window.count(`${PANEL}//*[contains(@class, "added")]//*[@role="note"]`)).toBe(1);
  await window.photograph("errors-in-changes");

  await window.press("Files", PANEL);
  await window.click(`${PANEL}//*[text()="shop.ts"]`);
  await window.sees(ERROR, '//*[@aria-label="shop.ts"]');
  await window.photograph("errors-in-viewer");
  project.write("shop.ts", TEXT);
  await window.sees("= 10", '//*[@aria-label="shop.ts"]');
  await window.loses(ERROR, PANEL);

  project.write("shop.ts", TEXT.replace("10", '"ten"'));
  await window.press("Open the full review of this turn");
  await window.sees("Errors, by line: 1");
  await expect.poll(() => window.count('//*[contains(@class, "review-line")]//*[@role="note"]')).toBe(1);
  await window.photograph("errors-in-review");
});
