import { expect, test } from "vitest";
import { updateApprovals, updateChats } from "./lists";

const chat = (id, updatedAt, workspace = "/shop") => ({ id, updatedAt, workspace });

test("a chat that changed takes its place by its time, and one of another folder stays out", () => {
  const updates = [{ chat: chat("old", 9) }, { chat: chat("far", 10, "/other") }, { chat: chat("new", 8) }];
  const chats = updateChats([chat("middle", 5), chat("old", 1)], updates, "/shop");
  expect(chats.map(({ id }) => id)).toEqual(["old", "new", "middle"]);
  expect(updateChats(chats, [{ event: { type: "text" } }], "/shop")).toBe(chats);
});

test("an approval is listed once, until it closes", () => {
  const opens = (id) => ({ event: { type: "approval", approval: { id } } });
  const updates = [opens("a"), opens("b"), opens("c"), { event: { type: "approvalClosed", id: "b" } }];
  expect(updateApprovals([{ id: "a" }], updates)).toEqual([{ id: "a" }, { id: "c" }]);
});
