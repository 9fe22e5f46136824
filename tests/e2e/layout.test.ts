import { expect, test } from "vitest";
import { call } from "./support/model";
import { startChat } from "./support/project";
import { PANEL } from "./support/window";

/** Runs in the page. Names each of the controls that is cut off, squeezed or covered. */
function outOfReach(selector) {
  const isReached = (control) => {
    const { left, right, top, bottom, width } = control.getBoundingClientRect();
    const points = [left + 2, right - 2].flatMap((x) => [top + 6, bottom - 6].map((y) => [x, y]));
    const isWhole = width >= 20 && control.scrollWidth <= control.clientWidth + 1;
    return isWhole && points.every(([x, y]) => control.contains(document.elementFromPoint(x, y)));
  };
  const controls = [...document.querySelectorAll(selector)];
  return controls.length === 0 ? ["none"] : controls.filter((it) => !isReached(it)).map((it) => it.outerHTML);
}

test("at 900 × 600 and 150%, every control can be seen and pressed", async () => {
  const { window, model, desktop } = await startChat({}, { defaultMode: "full" });
  const check = (selector) => expect.poll(() => window.browser.execute(outOfReach, selector)).toEqual([]);
  model.script(
    call("execute_command", { command: "mkdir billing && echo 'a => b' > billing/a_rather_long_name_of_a_file.txt" }),
    call("ask_followup_question", { question: "Which of these? ".repeat(30), options: ["One", "Two", "Three"] }),
  );
  await window.say("Go => on");
  await window.sees("Which of these?");
  await window.press("Open the panel");
  await desktop.run("xdotool", "windowsize", "--sync", await desktop.findWindow("Belay"), "900", "600");
  await window.fill("Message", "A draft");
  for (const keys of [[], ["ctrl+equal", "ctrl+equal", "ctrl+equal"]]) {
    await window.keys("shift", ...keys);
    await expect.poll(() => window.browser.execute(() => innerWidth)).toBe(keys.length > 0 ? 600 : 900);
    await check(".question .card-row button, .composer button, .composer textarea");
    await check(".panel header button, .changes-tools button, .file-verdicts button");
    await window.photograph(`small-${keys.length}`);
  }
  const ligatures = () => getComputedStyle(document.querySelector(".question p")).fontVariantLigatures;
  expect(await window.browser.execute(ligatures)).toBe("none");
});

test("a transcript that a long question has squeezed goes on following", async () => {
  const { window, model, desktop } = await startChat();
  await desktop.run("xdotool", "windowsize", "--sync", await desktop.findWindow("Belay"), "900", "600");
  await window.keys("ctrl+equal", "ctrl+equal", "ctrl+equal");
  const gap = () => {
    const { scrollHeight, scrollTop, clientHeight } = document.querySelector(".transcript");
    return scrollHeight - scrollTop - clientHeight;
  };
  for (const round of [1, 2, 3]) {
    const question = call("ask_followup_question", { question: "Which of these? ".repeat(50), options: ["A", "B"] });
    model.script(["A paragraph.\n\n".repeat(20), question], `Reply ${round}.`);
    await window.say("Go");
    await window.sees("Skip");
    await window.fill("Message", "own");
    await window.keys("Return");
    await window.finishes(`Reply ${round}.`);
    await expect.poll(() => window.browser.execute(gap)).toBeLessThan(24);
  }
});

test("the tree keeps its place and its focus around the viewer, which names a damaged image", async () => {
  const files = Object.fromEntries(Array.from({ length: 150 }, (_, at) => [`file-${100 + at}.txt`, "text"]));
  const { window } = await startChat({ ...files, "z.png": Buffer.from("89504e470d0a1a0a0000", "hex") });
  await window.press("Open the panel");
  await window.press("Files", PANEL);
  await window.sees("file-100", PANEL);
  const scrolled = () => window.browser.execute(() => document.querySelector(".tree").scrollTo(0, 1e6));
  await expect.poll(() => scrolled().then(() => window.text(PANEL))).toContain("z.png");
  await window.press("z.png", PANEL);
  await window.sees("z.png is damaged", PANEL);
  await window.press("Back to the files");
  await expect.poll(window.focused).toContain("z.png");
  expect(await window.text(PANEL)).not.toContain("file-100");
  await window.keys("Up");
  await expect.poll(window.focused).toContain("file-249");
});
