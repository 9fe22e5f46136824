import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { edit, read } from "./support/model";
import { FIX, INVOICER, makeProject, startChat } from "./support/project";
import { openWindow, PANEL } from "./support/window";

const ICON = readFileSync(join(import.meta.dirname, "../../src-tauri/icons/icon.png"));
const MARKED = `${PANEL}//*[@aria-current="true"]`;
const entry = (path) => `${PANEL}//button[span[@title="${path}"]]`;

async function openTab(window, name) {
  await window.press("Open the panel");
  await window.press(name, PANEL);
}

test("path:line opens the viewer, and the tree marks changes and follows the disk", async () => {
  const long = Array.from({ length: 900 }, (_, at) => `value_${at + 1} = 0\n`).join("");
  const { window, model, project } = await startChat({ ...INVOICER, "long.py": long }, { defaultMode: "edit" });
  model.script(
    read("billing/total.py"),
    edit("billing/total.py", ...FIX),
    "See `long.py:700` and `billing/total.py:14`.",
  );
  await window.say("Go");
  await window.finishes("See");
  await window.press("long.py:700");
  await window.sees("value_700 = 0", MARKED);
  await window.press("billing/total.py:14");
  await window.sees("exact = sum", MARKED);
  await window.photograph("viewer");
  project.write("billing/total.py", `${project.read("billing/total.py")}# by the user\n`);
  await window.sees("# by the user", PANEL);

  await window.press("Back to the files");
  await window.click(entry("billing"));
  await window.sees("total.py changed", PANEL);
  project.write("billing/tax.py", "");
  await window.sees("tax.py total.py", PANEL);
  await window.photograph("files");

  await window.press("New file");
  await window.fill("Path of the new file", "long.py\uE007");
  await window.sees("long.py exists already", PANEL);
  await window.fill("Path of the new file", "i\uE007");
  await window.sees("This file is empty.", PANEL);
  await window.press("Back to the files");
  await window.press("New folder");
  await window.fill("Path of the new folder", "docs/drafts\uE007");
  await window.sees("docs drafts", PANEL);
  expect([project.read("long.py"), project.read("long.pyi"), project.has("docs/drafts")]).toEqual([long, "", true]);
});

test("the viewer shows images and notebooks, and hands a text to the system's editor", async () => {
  const outputs = [{ text: ["2\n"] }, { data: { "image/png": ICON.toString("base64"), "text/plain": "a plot" } }];
  const cells = [
    { cell_type: "markdown", source: ["# Sums"] },
    { cell_type: "code", source: "print(1 + 1)", outputs },
  ];
  const files = { "icon.png": ICON, "sums.ipynb": JSON.stringify({ cells }), "a.bin": "\0\0\x01" };
  const { window: first, desktop, project, model } = await startChat(files);
  await first.kill();
  const tools = makeProject(desktop, { "xdg-open": '#!/bin/sh\necho "$1" > "$0.got"\n' }, "tools");
  chmodSync(tools.path("xdg-open"), 0o755);
  const window = await openWindow(desktop, [project.root], {
    PATH: `${tools.root}:${process.env.PATH}`,
    BELAY_PROVIDER: "openai-compatible",
    BELAY_MODEL: "any",
    BELAY_BASE_URL: model.url,
  });
  const drawn = () => window.browser.execute(() => document.querySelector("aside img")?.naturalWidth ?? 0);
  await openTab(window, "Files");
  await window.click(entry("icon.png"));
  await expect.poll(drawn).toBeGreaterThan(0);
  await window.press("Back to the files");
  await window.click(entry("a.bin"));
  await window.sees("a.bin is not text", PANEL);
  await window.press("Back to the files");
  await window.click(entry("sums.ipynb"));
  await window.sees("Sums print(1 + 1) 2", PANEL);
  await expect.poll(drawn).toBeGreaterThan(0);
  await window.photograph("notebook");
  await window.press("Open in the editor");
  await expect.poll(() => tools.read("xdg-open.got")).toBe(`${project.path("sums.ipynb")}\n`);
});

test("the viewer doubts a guess from two characters, and takes the file's or the project's encoding", async () => {
  const inGbk = (name) => Buffer.from(`// \xB0\xB4\xBC\xFC\nint ${name};\n`, "latin1");
  const { window, project } = await startChat({ "key.c": inGbk("key"), "pad.c": inGbk("pad") });
  const choose = async (item) => {
    await window.click(`${PANEL}//button[starts-with(@aria-label, "Encoding: ")]`);
    await window.photograph(`encoding-${item.split(" ")[0]}`);
    await window.click(`//*[@role="menuitem"][contains(., "${item}")]`);
  };
  await openTab(window, "Files");
  await window.click(entry("key.c"));
  await window.sees("", `${PANEL}//button[contains(@aria-label, "not certain")]`);
  await choose("GBK ·");
  await window.sees("按键 int key", PANEL);
  await choose("Use GBK for the whole project");
  await window.press("Back to the files");
  await window.click(entry("pad.c"));
  await window.sees("按键 int pad", PANEL);
  expect(readFileSync(project.path("key.c"))).toEqual(inGbk("key"));
});
