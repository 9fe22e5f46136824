import { fireEvent, render, screen, waitFor } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { Toast } from "../kit/toast";
import { backend } from "../test/backend";
import { NO_CHOICES } from "./choices";
import { summarise } from "./Outcome";
import { askToUndo, WHOLE_CHAT } from "./store";
import { UndoDialog } from "./UndoDialog";

vi.mock("virtua", () => import("../test/lists"));

const NOTHING = { restored: [], deleted: [], moved: [], skipped: [], conflicts: [], notCovered: [], failures: [] };

const file = (path, more) => ({
  path,
  kind: "modified",
  entry: "file",
  commands: [],
  movedHead: null,
  movedFrom: null,
  undoable: "yes",
  reason: null,
  left: false,
  overwrites: false,
  ...more,
});

function open(request, preview) {
  const answer = async ({ choices }) => ({ notCovered: [], branch: null, turns: 0, ...(await preview(choices)) });
  const calls = backend({
    undo_preview: answer,
    redo_preview: answer,
    undo_apply: () => NOTHING,
    undo_redo: () => NOTHING,
    changes_revert: () => NOTHING,
  });
  askToUndo({ chatId: "c", span: WHOLE_CHAT, ...request });
  render(<UndoDialog />);
  return calls;
}

const tickBox = async (name) => fireEvent.click(await screen.findByRole("checkbox", { name }));

async function confirm(name) {
  await waitFor(() => expect(screen.getByRole("button", { name }).disabled).toBe(false));
  fireEvent.click(screen.getByRole("button", { name }));
  await waitFor(() => expect(screen.queryByRole("dialog")).toBeNull());
}

test("unticking one file can hold another, and nothing is undone on a stale preview", async () => {
  let release = () => {};
  const answered = new Promise((resolve) => {
    release = resolve;
  });
  const calls = open({ type: "undo" }, async ({ leave }) => {
    if (leave.length > 0) await answered;
    const held = leave.includes("app.db") && { undoable: "ifChosen", reason: "lastCopy", becauseOf: "app.db" };
    return { files: [file("app.db", { left: leave.includes("app.db") }), file("app.db.gz", held), file("notes")] };
  });
  await tickBox("Undo app.db");
  expect(screen.getByRole("checkbox", { name: "Undo app.db" }).checked).toBe(false);
  expect(screen.getByRole("button", { name: /^Undo \d/ }).disabled).toBe(true);
  release();
  await screen.findByText("app.db is not being put back, so this may hold its last copy.");
  await confirm("Undo 1 file");
  expect(calls("undo_apply")[0].choices).toEqual({ ...NO_CHOICES, leave: ["app.db"] });
});

test("an uncertain file that turns out to conflict is not overwritten by the same tick", async () => {
  open({ type: "undo" }, ({ include, overwrite }) => {
    const conflict = { undoable: "conflict", reason: "changedSince", overwrites: overwrite.includes("a") };
    return { files: [file("a", include.includes("a") ? conflict : { undoable: "ifChosen", reason: "uncertain" })] };
  });
  await tickBox("Undo a");
  expect((await screen.findByRole("checkbox", { name: "Overwrite a" })).checked).toBe(false);
});

test("a revert on another branch warns, and still spares kept hunks", async () => {
  // biome-ignore lint/suspicious/noThenProperty: the engine's name for the earlier branch
  const branch = { then: "main", now: "fix" };
  const calls = open({ type: "revert", only: ["a"] }, () => ({ files: [file("a")], branch }));
  await screen.findByText(/made on main, and git is now on fix/);
  await confirm("Revert 1 file");
  expect([calls("changes_revert").length, calls("undo_apply").length]).toEqual([1, 0]);
});

test.each([
  ["Redo 1 file", { files: [file("a")] }],
  ["Redo", { files: [], turns: 2 }],
  ["Skip", { files: [file("a", { undoable: "notCovered", reason: "inUse" })] }],
])("a redo's button is %s", async (name, preview) => {
  const calls = open({ type: "redo" }, () => preview);
  await confirm(name);
  expect(calls("undo_redo")).toEqual([{ chatId: "c", choices: NO_CHOICES }]);
});

test.each([
  ["undo", { restored: ["a", "b"], deleted: ["c"] }, "Undone. 2 files restored. 1 file deleted."],
  ["undo", { moved: [{}], skipped: [{}] }, "Partly undone. 1 moved back. 1 file left as it is."],
  ["undo", { skipped: [{}, {}] }, "No file changed. 2 files left as they are."],
  ["redo", { moved: [{}] }, "Redone. 1 moved again."],
  ["rewind", {}, "The chat went back. No file changed."],
])("the outcome of %s with %j reads %s", (action, outcome, text) => {
  expect(summarise({ action, outcome: { ...NOTHING, ...outcome } })).toBe(text);
});

test("Cancel stops an undo that is under way, and says how that ended", async () => {
  let fail = () => {};
  const calls = backend({
    undo_preview: () => ({ notCovered: [], branch: null, turns: 0, files: [file("a")] }),
    undo_apply: () =>
      new Promise((_, reject) => {
        fail = reject;
      }),
    write_progress: () => ({ done: 1, total: 2, isStopping: false, canStop: true }),
    write_stop: () => fail({ code: "cancelled", message: "Stopped." }),
  });
  askToUndo({ type: "undo", chatId: "c", span: WHOLE_CHAT });
  render([<UndoDialog key="dialog" />, <Toast key="toast" />]);
  await waitFor(() => expect(screen.getByRole("button", { name: "Undo 1 file" }).disabled).toBe(false));
  fireEvent.click(screen.getByRole("button", { name: "Undo 1 file" }));
  await screen.findByText("Written: 1 of 2", undefined, { timeout: 10_000 });
  fireEvent.click(screen.getByRole("button", { name: /Cancel/ }));
  await screen.findByText(/Stopped\./);
  expect([calls("write_stop").length, screen.queryByRole("dialog")]).toEqual([1, null]);
}, 20_000);
