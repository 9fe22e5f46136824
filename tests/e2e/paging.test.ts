import { expect, test } from "vitest";
import { makeLongChat } from "./support/long-chat";
import { startChat } from "./support/project";
import { DIALOG, SIDEBAR, TRANSCRIPT } from "./support/window";

test("a long chat opens at its end, counts all its tokens, and scrolls back to its start", async () => {
  const chat = await startChat();
  const { window } = chat;
  await makeLongChat(chat, "Long", 70);
  await window.press("Long", SIDEBAR);
  await window.sees("Long reply 70.", TRANSCRIPT);
  await window.click('//*[@title="Context and cost"]');
  await window.sees("8.4K out", DIALOG);

  // Each step is half the view, and only rows in sight count. So a turn is missed if the view jumps as a page comes in.
  const scrollUp = () =>
    window.browser.executeAsync((done) => {
      const log = document.querySelector('[role="log"]');
      const { top, bottom, height } = log.getBoundingClientRect();
      const inSight = [...log.querySelectorAll(".entry")].filter((row) => {
        const box = row.getBoundingClientRect();
        return box.bottom > top && box.top < bottom;
      });
      const text = inSight.map((row) => row.textContent).join(" ");
      log.scrollBy(0, -height / 2);
      requestAnimationFrame(() => requestAnimationFrame(() => done(text)));
    });
  const numbersIn = (text) => [...text.matchAll(/reply (\d+)\./g)].map(([, number]) => Number(number));
  const seen = new Set();
  const look = async () => {
    for (const number of numbersIn(await scrollUp())) seen.add(number);
    return seen.has(1);
  };
  await expect.poll(look, { timeout: 120_000 }).toBe(true);
  expect(seen.size).toBe(70);
});
