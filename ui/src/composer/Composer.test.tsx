import { act, fireEvent, render, screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { useChat } from "../chat/store";
import { backend } from "../test/backend";
import { Composer } from "./Composer";

function typed(text, send = () => ({ chatId: "c" })) {
  const calls = backend({ chat_send: send });
  useChat.setState({ id: "c" });
  render(<Composer model={null} />);
  const field = screen.getByRole("textbox", { name: "Message" });
  fireEvent.change(field, { target: { value: text } });
  const enter = (more) => act(async () => fireEvent.keyDown(field, { key: "Enter", ...more }));
  return { field, enter, sent: () => calls("chat_send").map((args) => args.text) };
}

test("Enter sends, and empties the field", async () => {
  const { field, enter, sent } = typed("你好");
  await enter();
  expect([sent(), field.value]).toEqual([["你好"], ""]);
});

test.each([{ isComposing: true }, { keyCode: 229 }, { shiftKey: true }])(
  "Enter with %j sends nothing",
  async (more) => {
    const { field, enter, sent } = typed("你好");
    await enter(more);
    expect([sent(), field.value]).toEqual([[], "你好"]);
  },
);

test("a message that could not be sent stays, beside the reason", async () => {
  const { field, enter } = typed("keep me", () => Promise.reject({ code: "chat_busy", message: "Busy elsewhere." }));
  await enter();
  expect([field.value, screen.getByRole("alert").textContent]).toEqual(["keep me", "Busy elsewhere."]);
});

test("each chat keeps its own draft", () => {
  const { field } = typed("for c");
  act(() => useChat.setState({ id: "d" }));
  expect(field.value).toBe("");
  act(() => useChat.setState({ id: "c" }));
  expect(field.value).toBe("for c");
});
