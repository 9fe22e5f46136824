import { chmodSync, existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { command, MODEL, pause } from "./support/model";
import { makeProject, startChat } from "./support/project";
import { APPROVAL, DIALOG, openWindow, PANEL } from "./support/window";

const DOCK = '//section[@class="dock"]';
const SCREEN = `${DOCK}//*[@data-shown="true"]`;

async function showTerminal(window) {
  await window.keys("ctrl+grave");
  await expect.poll(window.focused).toBe("Terminal input");
  await expect.poll(() => window.text(SCREEN)).toMatch(/[$#%]/);
}

function isRunning(pid) {
  return existsSync(`/proc/${pid}`) && !readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z ");
}

test("the terminal runs vim, top and a flood, survives a reload, and ends with Belay", async () => {
  const { window, project } = await startChat({ "notes.txt": "old\n" });
  await window.sees("What should change");
  const loaded = () =>
    window.browser.execute(() =>
      [...document.querySelectorAll("link, script")].map((tag) => tag.href ?? tag.src).join(),
    );
  expect(await loaded()).not.toMatch(/Dock|Review/);
  await showTerminal(window);
  expect(await loaded()).toMatch(/Dock/);

  await window.type("pwd > where; echo $((6 * 7))-ok\n");
  await window.sees("42-ok", SCREEN);
  expect(project.read("where")).toBe(`${project.root}\n`);
  await window.keys("ctrl+p");
  await window.keys("Return");
  await expect.poll(() => window.text(SCREEN)).toMatch(/42-ok.*42-ok/);
  await window.photograph("terminal");

  await window.type("vim notes.txt\n");
  await window.sees("old ~", SCREEN);
  await window.type("onew line");
  await window.sees("new line ~", SCREEN);
  await window.keys("Escape");
  await window.loses("INSERT", SCREEN);
  await window.browser.refresh();
  await window.sees("new line ~", SCREEN);
  await window.press("Maximise the terminal");
  await window.type(":wq\n");
  await expect.poll(() => project.read("notes.txt")).toBe("old\nnew line\n");
  await window.sees("42-ok", SCREEN);

  await window.type("top\n");
  await window.sees("PID USER", SCREEN);
  await window.photograph("terminal-top");
  await window.type("q");
  await window.press("Restore the terminal's size");
  await window.type("clear; echo $((1 + 1))-asleep; sleep 600\n");
  await window.sees("2-asleep", SCREEN);
  await window.click(`${DOCK}//button[starts-with(@aria-label, "Close ")]`);
  await window.press("Cancel", DIALOG);
  await window.click(`${DOCK}//button[@aria-current="true"]`);
  await window.keys("ctrl+c");

  await window.type("yes 'a line of a long build log' | head -c 100000000; echo $((2 + 2))-done\n");
  await window.sees("build log a line", SCREEN);
  await window.fill("Message", "Still here");
  await expect.poll(() => window.value("Message")).toBe("Still here");
  await window.sees("4-done", SCREEN);

  await window.press("New terminal");
  await window.loses("4-done", SCREEN);
  await expect.poll(window.focused).toBe("Terminal input");
  await window.type("exit 3\n");
  await window.sees("3", `${DOCK}//button[@aria-current="true"]/span`);
  await window.click(`(${DOCK}//button[starts-with(@aria-label, "Close ")])[2]`);
  await window.sees("4-done", SCREEN);

  await window.type("nohup sleep 600 & echo $! > pid\n");
  await expect.poll(() => project.has("pid") && project.read("pid")).toMatch(/^\d+\n/);
  const pid = project.read("pid").trim();
  expect(isRunning(pid)).toBe(true);
  await window.kill();
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test("a selection is copied or goes to the chat, and an approval leaves the terminal its keys", async () => {
  const { window, model, desktop, project } = await startChat({}, { sound: true });
  const { held, release } = pause();
  model.script([held, command("touch made")], "Made.");
  await window.press("Reasoning effort: As in the settings");
  await window.press("high");
  await window.say("Go");
  await window.sees("high", '//button[starts-with(@aria-label, "Reasoning effort")]');
  expect(model.requests[0].reasoning_effort).toBe("high");

  await showTerminal(window);
  await window.type("clear; echo word$((6 * 7))");
  release();
  await window.sees("Waiting for you");
  await window.type("\n");
  await window.sees("word42", SCREEN);
  await window.press("Run once", APPROVAL);
  await window.finishes("Made.");

  const word = await window.browser.execute(() => {
    const { x, y } = document.querySelector(".xterm-rows").getBoundingClientRect();
    return { x: Math.round(x + 15), y: Math.round(y + 8) };
  });
  await window.browser.action("pointer").move(word).down().up().down().up().perform();
  await window.keys("ctrl+shift+c");
  await expect.poll(() => desktop.run("xclip", "-o", "-selection", "clipboard")).toBe("word42");
  await window.press("Send the selection to the chat");
  await expect.poll(() => window.value("Message")).toBe("Terminal:\n```\nword42\n```\n");

  await window.click(`${DOCK}//button[@aria-current="true"]`);
  await window.type("touch ");
  await window.keys("ctrl+shift+v");
  await window.sees("touch word42", SCREEN);
  await window.type("\n");
  await expect.poll(() => project.has("word42")).toBe(true);
  await window.type("exit\n");
  await expect.poll(() => window.count(DOCK)).toBe(0);
  await expect.poll(window.focused).toBe("Message");
});

test("a line number opens the chosen editor at that line", async () => {
  const { window: first, desktop, project, model } = await startChat({ "a.txt": "one\ntwo\n" });
  await first.kill();
  const tools = makeProject(desktop, { code: '#!/bin/sh\necho "$@" > "$0.got"\n' }, "tools");
  chmodSync(tools.path("code"), 0o755);
  const window = await openWindow(desktop, [project.root], {
    PATH: `${tools.root}:${process.env.PATH}`,
    BELAY_PROVIDER: "openai-compatible",
    BELAY_MODEL: MODEL,
    BELAY_BASE_URL: model.url,
  });
  await window.sees("What should change");
  await window.keys("ctrl+comma");
  await window.press("Appearance");
  await window.press("Editor: As the system");
  await window.press("Visual Studio Code");
  await window.sees("Visual Studio Code", DIALOG);
  await window.photograph("appearance");
  await window.press("Close", DIALOG);
  await window.press("Open the panel");
  await window.press("Files", PANEL);
  await window.click(`${PANEL}//button[span[@title="a.txt"]]`);
  await window.press("Open line 2 in the editor");
  await expect.poll(() => tools.read("code.got")).toContain(`${project.path("a.txt")}:2`);
});
