import { act, fireEvent, render, screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { useApp } from "../app/store";
import { useChat } from "../chat/store";
import { readDraft } from "../kit/drafts";
import { backend } from "../test/backend";
import { Composer } from "./Composer";
import { messageKey, returnToDraft } from "./drafts";

function typed(text, send = () => ({ chatId: "c" }), id = "c") {
  const none = () => [];
  const opened = () => ({ seq: 0, events: [] });
  const calls = backend({
    chat_send: send,
    chat_open: opened,
    slash_command_list: none,
    mcp_prompts: none,
    approval_answer: none,
    chat_enqueue: none,
  });
  useChat.setState({ id });
  render(<Composer model={null} />);
  const field = screen.getByRole("textbox", { name: "Message" });
  fireEvent.change(field, { target: { value: text } });
  const enter = (more) => act(async () => fireEvent.keyDown(field, { key: "Enter", ...more }));
  return { field, enter, calls, sent: () => calls("chat_send").map((args) => args.text) };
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

test("what is typed just after a new chat's first Enter is that chat's draft", async () => {
  let store = () => {};
  const stored = new Promise((resolve) => {
    store = resolve;
  });
  const { field, enter } = typed("First", () => stored, null);
  await enter();
  fireEvent.change(field, { target: { value: "Firstand" } });
  await act(async () => store({ chatId: "new" }));
  expect([useChat.getState().id, field.value, readDraft(messageKey(""))]).toEqual(["new", "and", ""]);
});

test("an unknown command gets a hint, and goes on the second Enter", async () => {
  const { enter, sent } = typed("/compat now");
  await enter();
  expect([sent(), screen.getByRole("status").textContent]).toEqual([[], expect.stringContaining("/compat is no")]);
  await enter();
  expect(sent()).toEqual(["/compat now"]);
});

test.each([
  ["", 1, 0],
  ["Use tabs", 0, 1],
])("with %j typed before a question came, Enter gives %i answers and %i steers", async (before, answers, steers) => {
  const { field, enter, calls } = typed(before);
  act(() => {
    useChat.setState(({ view }) => ({ view: { ...view, running: true } }));
    useApp.setState({ approvals: [{ id: "q", chatId: "c", subject: { type: "question" } }] });
  });
  fireEvent.change(field, { target: { value: `${before} please` } });
  await enter();
  expect([calls("approval_answer").length, calls("chat_enqueue").length, field.value]).toEqual([answers, steers, ""]);
});

test("a message that comes back twice is there once", () => {
  const { field } = typed("Mine");
  for (const text of ["Back", "Back", "Bac"]) act(() => returnToDraft("c", text));
  expect(field.value).toBe("Mine\n\nBack\n\nBac");
});
