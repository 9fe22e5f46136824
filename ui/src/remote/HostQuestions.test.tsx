import { act, fireEvent, render, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { useApp } from "../app/store";
import { Approvals } from "../approval/Approvals";
import { useDrafts } from "../kit/drafts";
import { THINKING_PAUSE_MS, TYPING_PAUSE_MS } from "../kit/focus";
import { GUARD_MS } from "../kit/presses";
import { backend } from "../test/backend";
import { HostQuestions } from "./HostQuestions";
import { useHosts } from "./store";

const PASSWORD = { type: "secret", text: "me@box's password:" };

function setUp() {
  vi.useFakeTimers();
  const calls = backend({ host_answer: () => null });
  render(
    <>
      <textarea aria-label="Message" />
      <Approvals />
      <HostQuestions />
    </>,
  );
  return () => calls("host_answer").map(({ host, text }) => [host, text]);
}

/** What each host asks, by its name. */
function ask(questions) {
  const hosts = Object.entries(questions).map(([name, about]) => ({
    host: `ssh://${name}`,
    phase: "reconnecting",
    question: about && { id: 1, about },
  }));
  act(() => useHosts.setState({ hosts }));
}

function write(text) {
  screen.getByLabelText("Message").focus();
  fireEvent.input(document.activeElement, { target: { value: text } });
}

const wait = (ms) => act(() => vi.advanceTimersByTime(ms));
const press = (key, more) => fireEvent.keyDown(document.activeElement, { key, ...more });
const dialog = () => screen.queryByRole("dialog");

test("a password goes to ssh once the dialog has settled, and into no draft", () => {
  const answers = setUp();
  ask({ box: PASSWORD });
  fireEvent.input(document.activeElement, { target: { value: "hunter2" } });
  press("Enter");
  expect(answers()).toEqual([]);
  wait(GUARD_MS);
  press("Enter");
  expect(answers()).toEqual([["ssh://box", "hunter2"]]);
  expect(useDrafts.getState()).toEqual({});
});

test.each([
  ["Enter", {}, []],
  [" ", {}, []],
  ["Enter", { ctrlKey: true }, [["ssh://box", "yes"]]],
  ["Escape", {}, [["ssh://box", null]]],
])("asked to lend a key, %j with %j answers %j", (key, modifiers, expected) => {
  const answers = setUp();
  ask({ box: { type: "lend", account: "openai" } });
  wait(GUARD_MS);
  press(key, modifiers);
  expect(answers()).toEqual(expected);
});

test("a question waits while the user is in mid-sentence", () => {
  setUp();
  write("Now fix the");
  ask({ box: PASSWORD });
  wait(TYPING_PAUSE_MS);
  expect(dialog()).toBeNull();
  wait(THINKING_PAUSE_MS);
  expect(dialog().textContent).toContain("Sign in to box");
});

test("a question that follows Enter opens at once", () => {
  setUp();
  write("Fix it");
  press("Enter");
  ask({ box: { type: "lend", account: "openai" } });
  expect(dialog().textContent).toContain("The host's administrator could read it.");
});

test("another host's question and an approval wait for the open one", () => {
  setUp();
  ask({ first: null, second: PASSWORD });
  ask({ first: PASSWORD, second: PASSWORD });
  const approval = { id: "a", chatId: null, reason: "", proposedRules: [], subject: { type: "read", paths: [".env"] } };
  act(() => useApp.setState({ approvals: [approval] }));
  expect(dialog().textContent).toContain("Sign in to second");
  ask({ first: PASSWORD, second: null });
  wait(GUARD_MS);
  expect(dialog().textContent).toContain("Sign in to first");
  expect(screen.queryByRole("alertdialog", { hidden: true })).toBeNull();
  ask({ first: null, second: null });
  wait(GUARD_MS);
  expect(screen.getByRole("alertdialog").textContent).toContain(".env");
});

test("what a host says stays text, with its hidden characters spelled out", () => {
  setUp();
  ask({ box: { type: "confirm", text: "<img src=x>\r\n[a](https://example.com)\u202E" } });
  expect(dialog().querySelector("pre").textContent).toBe("<img src=x>\n[a](https://example.com)U+202E");
  expect(dialog().querySelector("img, a")).toBeNull();
});
