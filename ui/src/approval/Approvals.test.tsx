import { act, fireEvent, render, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { useApp } from "../app/store";
import { useChat } from "../chat/store";
import { messageKey } from "../composer/drafts";
import { readDraft } from "../kit/drafts";
import { THINKING_PAUSE_MS, TYPING_PAUSE_MS } from "../kit/focus";
import { GUARD_MS } from "../kit/presses";
import { backend } from "../test/backend";
import { Approvals } from "./Approvals";

function setUp() {
  vi.useFakeTimers();
  const calls = backend({ approval_answer: () => null, approval_list: () => [] });
  useChat.setState({ id: "c" });
  render(
    <>
      <textarea aria-label="Message" />
      <Approvals />
    </>,
  );
  return () => calls("approval_answer").map((args) => args.answer);
}

function ask(command = "make", chatId = "c", atRisk = []) {
  const subject = {
    type: "command",
    command,
    cwd: "/w",
    timeoutSeconds: null,
    parts: [{ text: command, standing: "asks", note: "no rule" }],
    access: "default",
    accessChoices: ["default"],
    alsoWrites: [],
    notCovered: [],
    atRisk,
  };
  act(() => useApp.setState({ approvals: [{ id: "a", chatId, reason: "No rule.", proposedRules: [], subject }] }));
}

const wait = (ms) => act(() => vi.advanceTimersByTime(ms));
const press = (key, more) => fireEvent.keyDown(document.activeElement, { key, ...more });
const dialog = () => screen.queryByRole("alertdialog");

test.each([
  ["ls \u202Etxt.sh", "ls U+202Etxt.sh"],
  ["echo a\rb\x1b[2K", "echo aU+000DbU+001B[2K"],
  ["a\u200Bb\u00A0c\u{E0041}", "aU+200BbU+00A0cU+E0041"],
  ["echo 中文 $& {{x}}\n\tls", "echo 中文 $& {{x}}\n\tls"],
])("the command %j shows as %j", (command, shown) => {
  setUp();
  ask(command);
  expect(dialog().querySelector("pre").textContent).toBe(shown);
});

test("keys answer nothing for as long as they keep coming", () => {
  const answers = setUp();
  ask();
  for (const key of ["Enter", " ", "Escape", "Enter", "Enter"]) {
    press(key, { ctrlKey: true });
    fireEvent.click(screen.getByRole("button", { name: "Run once" }));
    wait(GUARD_MS - 1);
  }
  expect(answers()).toEqual([]);
  wait(1);
  press("Enter", { ctrlKey: true });
  expect(answers()).toEqual([{ allow: true }]);
});

test("a bare Enter, a held key and an IME's keys answer nothing", () => {
  const answers = setUp();
  ask();
  wait(GUARD_MS);
  expect(document.activeElement).toBe(screen.getByLabelText("What to do instead"));
  press("Enter");
  press("Enter", { ctrlKey: true, repeat: true });
  press("Escape", { keyCode: 229 });
  expect(answers()).toEqual([]);
  press("Escape");
  expect(answers()).toEqual([{ allow: false }]);
});

test("the dialog waits for a pause in the user's typing", () => {
  setUp();
  fireEvent.input(screen.getByLabelText("Message"));
  ask();
  expect(dialog()).toBeNull();
  wait(TYPING_PAUSE_MS);
  expect(dialog()).not.toBeNull();
});

test.each([{}, { ctrlKey: true }])("a reason survives folding, and Enter with %j then denies", (more) => {
  const answers = setUp();
  ask();
  wait(GUARD_MS);
  fireEvent.change(screen.getByLabelText("What to do instead"), { target: { value: "use ninja" } });
  fireEvent.click(screen.getByRole("button", { name: "Fold away to read the chat" }));
  expect(dialog()).toBeNull();
  fireEvent.click(screen.getByRole("button", { name: "Answer" }));
  wait(GUARD_MS);
  fireEvent.keyDown(screen.getByLabelText("What to do instead"), { key: "Enter", ...more });
  expect(answers()).toEqual([{ allow: false, feedback: "use ninja" }]);
});

test("another chat's approval opens only once that chat is in view", () => {
  setUp();
  ask("make", "other");
  expect(dialog()).toBeNull();
  act(() => useChat.setState({ id: "other" }));
  expect(dialog()).not.toBeNull();
});

test("what undo can't cover is a warning with its size, and no promise says otherwise", () => {
  setUp();
  ask("rm dump.sql", "c", [{ path: "dump.sql", bytes: 2_500_000_000 }]);
  expect(screen.getByRole("status").textContent).toMatch(/^Undo can't bring back .*dump.sql2,500 MB$/);
  expect(dialog().textContent).toContain("File changes can be undone, except for dump.sql");
});

test("the dialog waits out a pause in mid-sentence", () => {
  setUp();
  screen.getByLabelText("Message").focus();
  fireEvent.input(document.activeElement, { target: { value: "and then" } });
  ask();
  wait(THINKING_PAUSE_MS - 1);
  expect(dialog()).toBeNull();
  wait(1);
  expect(dialog()).not.toBeNull();
});

test("a reason that was not sent goes to the composer", () => {
  const answers = setUp();
  ask();
  wait(GUARD_MS);
  fireEvent.change(screen.getByLabelText("What to do instead"), { target: { value: "but be quick" } });
  fireEvent.click(screen.getByRole("button", { name: "Run once" }));
  act(() => useApp.setState({ approvals: [] }));
  expect([answers(), readDraft(messageKey("c"))]).toEqual([[{ allow: true }], "but be quick"]);
});

test("a command of one part is shown once", () => {
  setUp();
  ask("make all");
  expect(dialog().textContent.match(/make all|no rule/g)).toEqual(["make all", "no rule"]);
});
