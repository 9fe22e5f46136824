import { act, fireEvent, render, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { backend } from "../test/backend";
import { draftKey, loadDrafts, readDraft, setDraft, useDrafts } from "./drafts";
import { Choice } from "./Menu";
import { report, TOAST_MS, Toast } from "./toast";

test("a toast goes by itself", async () => {
  vi.useFakeTimers();
  render(<Toast />);
  await act(async () => report(Promise.reject(new Error("It failed."))));
  expect(screen.getByRole("alert").textContent).toBe("It failed.");
  act(() => vi.advanceTimersByTime(TOAST_MS));
  expect(screen.queryByRole("alert")).toBeNull();
});

test("a draft that the engine had not confirmed outlasts a reload, and one of version 0.1.0 is taken over", async () => {
  const calls = backend({
    draft_list: () => [{ owner: "a", field: "slow", text: "o" }],
    draft_set: ({ field }) => (field === "slow" ? new Promise(() => {}) : null),
  });
  localStorage.setItem("draft:b", "Old words");
  setDraft(draftKey("a", "slow"), "one");
  useDrafts.setState({}, true);
  await loadDrafts();
  expect([readDraft(draftKey("a", "slow")), readDraft(draftKey("b", "message"))]).toEqual(["one", "Old words"]);
  await expect.poll(() => localStorage.getItem("draft:b")).toBeNull();
  expect(calls("draft_set")).toContainEqual(expect.objectContaining({ owner: "b", text: "Old words" }));
});

test.each([
  [[{ key: "f" }, { key: " " }, { key: "Enter" }], 0],
  [
    [
      { key: "Enter", ctrlKey: true },
      { key: "Enter", shiftKey: true },
    ],
    0,
  ],
  [[{ key: "f" }, { key: "ArrowDown" }, { key: "Enter" }], 1],
])("in a menu, %j chooses %i times", (keys, times) => {
  const chosen = vi.fn();
  render(<Choice name="Mode" value="full" values={["full"]} describe={(label) => ({ label })} onChange={chosen} />);
  fireEvent.keyDown(screen.getByRole("button"), { key: "Enter" });
  for (const key of keys) fireEvent.keyDown(screen.getByRole("menuitem"), key);
  expect(chosen).toHaveBeenCalledTimes(times);
});
