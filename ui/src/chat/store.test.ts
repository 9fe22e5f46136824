import { expect, test } from "vitest";
import { backend } from "../test/backend";
import { step, text, user } from "../test/events";
import { openChat, receive, useChat } from "./store";

const texts = () => useChat.getState().view.rows.map((row) => row.text);

function slowTranscripts() {
  const answers = {};
  backend({
    chat_open: ({ chatId }) =>
      new Promise((resolve) => {
        answers[chatId] = resolve;
      }),
  });
  return answers;
}

test("events that come while a transcript loads count exactly once", async () => {
  const answers = slowTranscripts();
  const opening = openChat("a");
  receive([
    { chatId: "a", seq: 5, event: text("one ") },
    { chatId: "b", seq: 6, event: text("other ") },
    { chatId: "a", seq: 7, event: text("two ") },
  ]);
  answers.a({ seq: 5, events: [user("hi"), step, text("one ")] });
  await opening;
  receive([{ chatId: "a", seq: 8, event: text("three") }]);
  expect(texts()).toEqual(["hi", "one two three"]);
});

test("a transcript that loads late does not replace the chat in view", async () => {
  const answers = slowTranscripts();
  const [first, second] = [openChat("a"), openChat("b")];
  answers.b({ seq: 1, events: [user("b")] });
  await second;
  answers.a({ seq: 1, events: [user("a")] });
  await first;
  expect(texts()).toEqual(["b"]);
});
