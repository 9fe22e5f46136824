import { act, fireEvent, render, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { backend } from "../test/backend";
import { AccountCard } from "./AccountCard";
import { ModelList } from "./ModelList";
import { NumberSetting } from "./NumberSetting";

test.each([
  [["20", "2", ""], [[null]]],
  [["5", "５０００"], [[5000]]],
  [["5", "5x"], []],
  [["0"], []],
  [["1,5"], []],
])("typing %j and closing saves %j", (texts, saves) => {
  backend({});
  const onCommit = vi.fn(async () => {});
  const { unmount } = render(<NumberSetting name="n" label="Steps" hint="" saved={200} onCommit={onCommit} />);
  for (const value of texts) fireEvent.change(screen.getByLabelText("Steps"), { target: { value } });
  expect(onCommit).not.toHaveBeenCalled();
  unmount();
  expect(onCommit.mock.calls).toEqual(saves);
});

test.each([
  ["son", ["Enter"], "claude-sonnet"],
  ["gpt-4", ["Enter"], "gpt-4"],
  ["claude", ["ArrowDown", "Enter"], "claude-opus"],
  ["opus", ["ArrowDown", "Enter"], "opus"],
  ["unlisted", ["Enter"], "unlisted"],
])("%j and %j choose %s", async (value, keys, model) => {
  const ids = ["claude-sonnet", "claude-opus", "gpt-4o", "gpt-4"];
  backend({ model_list: () => ids.map((id) => ({ id, name: id, contextWindow: null })) });
  const onChoose = vi.fn();
  await act(async () => render(<ModelList accounts={["a"]} value={null} onChoose={onChoose} />));
  fireEvent.change(screen.getByLabelText("Model id"), { target: { value } });
  for (const key of keys) fireEvent.keyDown(screen.getByLabelText("Model id"), { key });
  expect(onChoose.mock.calls).toEqual([[{ account: "a", model }]]);
});

test("a wrong key is an error, not a caption", async () => {
  backend({ model_list: () => Promise.reject({ code: "bad_key", message: "Wrong key." }) });
  await act(async () => render(<ModelList accounts={["a"]} value={null} onChoose={() => {}} />));
  expect(screen.getByRole("alert").textContent).toBe("Wrong key.");
});

test("testing a server that hangs shows the wait, and ends", async () => {
  vi.useFakeTimers();
  backend({ account_test_any: () => new Promise(() => {}) });
  render(<AccountCard info={{ name: "slow", account: { provider: "openai" }, key: "none" }} />);
  fireEvent.click(screen.getByRole("button", { name: "Test connection" }));
  await act(() => vi.advanceTimersByTimeAsync(3_000));
  expect(document.body.textContent).toContain("3 of 30 s");
  await act(() => vi.advanceTimersByTimeAsync(27_000));
  expect(screen.getByRole("alert").textContent).toContain("slow gave no answer.");
});
