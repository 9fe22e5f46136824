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

  // Each step goes to the first row that is drawn, so a turn is missed only if the view jumps as a page comes in.
  const scrollUp = () =>
    window.browser.execute(() => {
      const log = document.querySelector('[role="log"]');
      log.querySelector(".entry")?.scrollIntoView();
      return log.textContent;
    });
  const numbersIn = (text) => [...text.matchAll(/reply (\d+)\./g)].map(([, number]) => Number(number));
  const seen = new Set();
  const look = async () => {
    for (const number of numbersIn(await scrollUp())) seen.add(number);
    return seen.has(1);
  };
  await expect.poll(look, { interval: 300 }).toBe(true);
  expect(seen.size).toBe(70);
});
