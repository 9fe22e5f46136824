import { fireEvent, render, screen, waitFor } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { backend } from "../test/backend";
import { History } from "./History";
import { showFilesWithHistory } from "./store";

vi.mock("virtua", () => import("../test/lists"));

const FILES = ["src/a.py", "src/Old.py", "old.txt"].map((path, at) => ({ path, at, deleted: at > 0 }));
const version = (name, at) => ({ version: name, at, size: 1, origin: "you", command: null, chatTitle: null });

function open(kind, names = []) {
  const calls = backend({
    history_files: () => FILES,
    history_list: ({ path }) => names.map((name, at) => ({ ...version(name, at), path, current: name === "now" })),
    history_review: () => ({ diff: { hunks: [] } }),
    history_restore: () => null,
  });
  showFilesWithHistory(kind);
  render(<History />);
  return calls;
}

const press = (key) => fireEvent.keyDown(document.activeElement, { key });
const type = (value) => fireEvent.change(screen.getByRole("combobox"), { target: { value } });
const listed = () => screen.queryAllByRole("option").map((row) => row.querySelector("code").textContent);

test("the files are filtered by words in any case, and one that is not listed can be named", async () => {
  const calls = open("deleted");
  await waitFor(() => expect(listed()).toEqual(["src/Old.py", "old.txt"]));
  type("old SRC");
  expect(listed()).toEqual(["src/Old.py"]);
  type("far/away.txt");
  press("Enter");
  await screen.findByText("Belay holds no version of this file.");
  expect(calls("history_list")).toEqual([{ path: "far/away.txt" }]);
});

test("each version is compared with the one before, the oldest with the file, and the chosen one is restored", async () => {
  const calls = open("all", ["now", "middle", "first"]);
  await screen.findAllByRole("option");
  press("Enter");
  await screen.findByText("current");
  const restore = screen.getByRole("button", { name: "Restore this version" });
  expect(restore.disabled).toBe(true);
  await waitFor(() => expect(calls("history_review")).toHaveLength(1));
  for (const key of ["ArrowDown", "End", "ArrowDown"]) press(key);
  expect(calls("history_review").map(({ version, base }) => [version, base])).toEqual([
    ["now", "middle"],
    ["middle", "first"],
    ["first", undefined],
  ]);
  fireEvent.click(restore);
  await screen.findByText(/^Restored the version of/);
  expect(calls("history_restore")).toEqual([{ path: "src/a.py", version: "first" }]);
});
