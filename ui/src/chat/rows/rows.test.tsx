import { fireEvent, render, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { useApp } from "../../app/store";
import { backend } from "../../test/backend";
import { call, finished, result, user } from "../../test/events";
import { useChat } from "../store";
import { EMPTY, reduce } from "../transcript";
import { RowView } from "./RowView";

function showLast(...events) {
  const view = reduce(EMPTY, events, 0);
  useChat.setState({ id: "c", view });
  return render(<RowView row={view.rows.at(-1)} latest />).container;
}

const ran = (more) => [
  call("x", "execute_command", { command: "make" }),
  result("x", {
    display: { type: "command", command: "make", output: "", ending: { type: "exited", code: 1 }, ...more },
  }),
];

test.each([
  ["stepLimit", "ask", "Continue", "chat_resume", {}],
  ["costLimit", "auto", "Continue", "chat_resume", {}],
  ["done", "plan", "Start the work", "chat_send", { text: "Carry out the plan.", mode: "ask" }],
])("a turn that ends as %s in %s mode offers %s", (reason, mode, label, request, sent) => {
  const calls = backend({ changes_list: () => ({ files: [] }), [request]: () => ({ chatId: "c" }) });
  showLast({ type: "mode", mode }, user("hi"), { ...finished(reason), planned: mode === "plan" });
  fireEvent.click(screen.getByRole("button", { name: label }));
  expect(calls(request)).toEqual([{ chatId: "c", ...sent }]);
});

test("a bad key leads to its setting", () => {
  showLast({ type: "error", code: "bad_key", message: "Refused" });
  fireEvent.click(screen.getByRole("button", { name: "Set the key" }));
  expect(useApp.getState().settings).toBe("providers");
});

test("a read outside the workspace offers to add its folder", async () => {
  const added = [];
  backend({ directory_list: () => [...added], directory_add: ({ path }) => added.push(path) });
  showLast(
    call("x"),
    result("x", { state: "error", error: { code: "outside_workspace", message: "Outside", folder: "/lib" } }),
  );
  fireEvent.click(screen.getByRole("button", { name: /Let the model read/ }));
  await vi.waitFor(() => screen.getByText("The model can now read this folder."), 30_000);
  expect(added).toEqual(["/lib"]);
});

test("a failure that looks like the sandbox's offers more access", () => {
  const calls = backend({ chat_rerun: () => null });
  showLast(...ran({ moreAccess: "network" }));
  fireEvent.click(screen.getByRole("button", { name: "Run with more access" }));
  expect(calls("chat_rerun")).toEqual([{ chatId: "c", callId: "x", access: "network" }]);
});

test("output shows as a terminal would leave it", () => {
  const shown = showLast(...ran({ output: "\x1b]0;title\x0710%\r99%\r\n\x1b[32m<b>ok\x1b(B\x1b[m done\n" }));
  expect(shown.querySelector("pre").textContent).toBe("99%\n<b>ok done");
  expect(shown.querySelector(".ansi-green").textContent).toBe("<b>ok");
});
