import { act, render, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { backend } from "../test/backend";
import { draftKey, loadDrafts, readDraft, setDraft, useDrafts } from "./drafts";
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
