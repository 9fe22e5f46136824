/** Prints ratios, each from one run. It asserts nothing about time. */

import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { makeLongChat } from "./support/long-chat";
import { startChat } from "./support/project";
import { SIDEBAR, TRANSCRIPT } from "./support/window";

const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];

function compare(what, [base, other], share = 0.5) {
  const [a, b] = [percentile(base, share), percentile(other, share)];
  process.stdout.write(`${what}: ${a.toFixed(0)} ms and ${b.toFixed(0)} ms, ratio ${(b / a).toFixed(2)}\n`);
}

/** In the page: from the click to the frame after the one that has the last reply in sight. */
function timeOpening(title, lastReply, done) {
  const start = performance.now();
  [...document.querySelectorAll("nav button")].find((button) => button.textContent.trim() === title).click();
  const look = () => {
    const found = [...document.querySelectorAll('[role="log"] p')].find((p) => p.textContent === lastReply);
    const inSight = found && found.getBoundingClientRect().top < innerHeight;
    requestAnimationFrame(inSight ? () => done(performance.now() - start) : look);
  };
  look();
}

test("opening a chat of 50 messages, and one of 5,000", async () => {
  const chat = await startChat();
  const sizes = Object.entries({ Short: 25, Long: 2_500 });
  for (const [title, turns] of sizes) await makeLongChat(chat, title, turns);
  const times = [[], []];
  for (let round = 0; round < 7; round++) {
    for (const [at, [title, turns]] of sizes.entries()) {
      times[at].push(await chat.window.browser.executeAsync(timeOpening, title, `${title} reply ${turns}.`));
      await chat.window.press("New chat", SIDEBAR);
      await sleep(2_500);
    }
  }
  compare("Opening 50 and 5,000 messages", times);
});

/** Paragraphs with inline code, and a block of code after every third. */
function token(at) {
  const place = at % 240;
  if (place === 180) return "```python\n";
  if (place === 239) return "\n```\n\n";
  if (place > 180) return at % 6 === 0 ? "1\n" : "x + ";
  return at % 60 === 59 ? "end.\n\n" : at % 15 === 7 ? "`code` " : "word ";
}

/** The parts of a reply of 200 tokens a second, from when it is first read until `progress.stopped`. */
function* stream(progress) {
  const start = performance.now();
  for (let at = 0; !progress.stopped; at++) {
    yield sleep(Math.max(0, start + at * 5 - performance.now()));
    yield token(at);
    progress.rate = (1000 * at) / (performance.now() - start);
  }
}

test("typing while idle, and while 200 tokens a second stream in", async () => {
  const { window, model, desktop } = await startChat();
  const [rounds, keys] = [6, 20];
  await window.browser.execute(() => {
    globalThis.shownAt = [];
    addEventListener("keydown", () =>
      requestAnimationFrame(() => setTimeout(() => globalThis.shownAt.push(Date.now()))),
    );
  });
  // WebKit's own stamp on a key drifts under load, so the sender reads the clock before each.
  const press = "exec --sync --args 2 date +%s%3N key --delay 0 a sleep".split(" ");
  // Uneven gaps of 0.1 to 0.3 s, as at 60 words a minute.
  const presses = Array.from({ length: keys }, (_, at) => [...press, `${0.1 + ((at * 7) % 11) / 50}`]);
  const type = async () => {
    // Until the scroll bar has faded, which would slow the idle keys.
    await sleep(3_000);
    await window.browser.execute(() => {
      document.getElementById("message").focus();
      globalThis.shownAt = [];
    });
    const sent = (await desktop.run("xdotool", ...presses.flat())).split("\n");
    const shown = () => window.browser.execute(() => globalThis.shownAt);
    await expect.poll(shown).toHaveLength(keys);
    return (await shown()).map((time, at) => time - Number(sent[at]));
  };
  const clear = async () => {
    await window.keys("ctrl+a", "Delete");
    await expect.poll(() => window.value("Message")).toBe("");
  };
  const [idle, streaming] = [[], []];
  // The two take turns, so that other load on the machine falls on both alike.
  for (let round = 0; round < rounds; round++) {
    const progress = { rate: 0, stopped: false };
    model.script(stream(progress));
    await window.say("Stream");
    await expect.poll(() => progress.rate).toBeGreaterThan(0);
    streaming.push(...(await type()));
    expect(progress.rate).toBeGreaterThan(190);
    expect(await window.count(`${TRANSCRIPT}[@aria-busy="true"]`)).toBe(1);
    await clear();
    progress.stopped = true;
    await window.finishes("word word");
    idle.push(...(await type()));
    await clear();
  }
  compare("A key while idle and while streaming", [idle, streaming]);
  compare("The same, at the 90th percentile", [idle, streaming], 0.9);
});
