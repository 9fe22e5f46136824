import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test, vi } from "vitest";
import { PATIENCE } from "./support/desktop";
import { INVOICER, makeProject, startChat } from "./support/project";
import { TRANSCRIPT } from "./support/window";

const LIST = '//*[@role="listbox"][@aria-busy="false"]';
const [ENTER, UP, DOWN] = ["\uE007", "\uE013", "\uE015"];
const ICON = join(import.meta.dirname, "../../src-tauri/icons/icon.png");

test("@ finds paths but no hidden one, / finds commands, and Up finds what was sent", async () => {
  const { window, model } = await startChat({ ...INVOICER, ".belayignore": "private/", "private/total.txt": "" });
  const holds = (text) => expect.poll(() => window.value("Message")).toBe(text);
  await window.fill("Message", "See @total");
  await expect.poll(async () => (await window.text(LIST)).trim()).toBe("billing/total.py tests/test_total.py");
  await window.photograph("mentions");
  await window.fill("Message", DOWN + ENTER);
  await holds("See @tests/test_total.py ");
  model.script("Seen.", "Written.");
  await window.say("now");
  await window.finishes("Seen.");

  await window.fill("Message", "/");
  await window.sees("/compact", LIST);
  await window.fill("Message", `i${ENTER}`);
  await holds("/init ");
  await window.press("Send");
  await window.finishes("Written.");
  expect(JSON.stringify(model.requests[1].messages.at(-1))).toContain("AGENTS.md");

  await window.fill("Message", UP + UP);
  await holds("See @tests/test_total.py now");
  await window.fill("Message", DOWN + DOWN);
  await holds("");
});

test("a pasted screenshot is attached, and pasted files and text go into the draft", async () => {
  const { window, model, desktop, project } = await startChat({ "my notes.txt": "" });
  const other = makeProject(desktop, { "error.log": "It broke.\n", words: " Why?" }, "other");
  other.write("list", [project.path("my notes.txt"), other.path("error.log")].map(pathToFileURL).join("\r\n"));
  const paste = async (type, file) => {
    desktop.start("xclip", ["-quiet", "-selection", "clipboard", "-target", type, file]);
    const offered = () => desktop.run("xclip", "-out", "-selection", "clipboard", "-target", "TARGETS");
    await vi.waitFor(async () => expect(await offered()).toContain(type), PATIENCE);
    await window.click('//*[@aria-label="Message"]');
    await window.keys("ctrl+End", "ctrl+v");
  };
  await paste("image/png", ICON);
  await expect.poll(() => window.count('//img[@alt="Attachment 1"]')).toBe(1);
  await paste("text/uri-list", other.path("list"));
  const draft = '@"my notes.txt"\n\nerror.log:\n```\nIt broke.\n```\n';
  await expect.poll(() => window.value("Message")).toBe(draft);
  await paste("UTF8_STRING", other.path("words"));
  await expect.poll(() => window.value("Message")).toBe(`${draft} Why?`);
  await window.photograph("attachments");

  model.script("An icon.");
  await window.press("Send");
  await window.finishes("An icon.");
  expect(model.heard()).toContain("data:image/png;base64,iVBOR");
  expect([await window.count(`${TRANSCRIPT}//img`), await window.count("//main//img")]).toEqual([1, 1]);
});
