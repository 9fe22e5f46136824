/** Prints two ratios, each from one run. It asserts nothing about time. */

import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { makeLongChat } from "./support/long-chat";
import { pause } from "./support/model";
import { startChat } from "./support/project";
import { SIDEBAR, TRANSCRIPT } from "./support/window";

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function compare(what, [base, other]) {
  const [a, b] = [median(base), median(other)];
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

test("typing while idle, and while 200 tokens a second stream in", async () => {
  const { window, model, desktop } = await startChat();
  const [keys, tokens] = [21, 4_000];
  const start = pause();
  const token = (at) => (at % 60 === 59 ? "end.\n\n" : at % 15 === 7 ? "`code` " : "word ");
  const parts = Array.from({ length: tokens }, (_, at) => [start.held.then(() => sleep(at * 5)), token(at)]);
  model.script("Ready.", [...parts.flat(), pause().held]);
  await window.say("Go");
  await window.finishes("Ready.");
  // From the key's own time stamp to just after the next frame.
  await window.browser.execute(() => {
    globalThis.lags = [];
    addEventListener("keydown", ({ timeStamp }) =>
      requestAnimationFrame(() => setTimeout(() => globalThis.lags.push(performance.now() - timeStamp))),
    );
  });
  const type = async () => {
    await window.keys("ctrl+End");
    // Far enough apart that a slow key does not hold up the next.
    await desktop.run("xdotool", "type", "--delay", "1600", "a".repeat(keys));
    await expect.poll(() => window.value("Message")).toHaveLength(keys);
    await window.keys("ctrl+a", "Delete");
    await expect.poll(() => window.value("Message")).toBe("");
    return window.browser.execute(() => globalThis.lags.splice(0));
  };
  const idle = await type();
  await window.say("Stream");
  start.release();
  await window.sees("word word", TRANSCRIPT);
  compare("A key while idle and while streaming", [idle, await type()]);
});
