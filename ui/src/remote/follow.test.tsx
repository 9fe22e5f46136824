import { act, fireEvent, render, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { connect } from "../app/connect";
import { refreshApprovals, useApp } from "../app/store";
import { openChat, useChat } from "../chat/store";
import { paste } from "../composer/attachments";
import { useSubmit } from "../composer/submit";
import { goTo } from "../sidebar/store";
import { backend } from "../test/backend";
import { step, text, user } from "../test/events";

const HOST = "ssh://box";
const CHAT = { id: `${HOST}#c`, workspace: `${HOST}/srv/app`, title: "Go" };
const stateIn = (path) => ({ workspace: { path }, missing: [], language: "en" });
const shownText = () => useChat.getState().view.rows.map((row) => row.text);
const settle = () => new Promise((resolve) => setTimeout(resolve));

/** A window on the remote folder. A test changes `far` to change what the host answers. */
async function setUp(handlers = {}) {
  sessionStorage.clear();
  const far = { transcript: { seq: 40, events: [user("Go"), step, text("One")] }, approvals: [] };
  const calls = backend({
    events_subscribe: () => null,
    hosts_subscribe: () => null,
    draft_list: () => [],
    preferences_get: () => ({}),
    app_state: () => stateIn(CHAT.workspace),
    approval_list: () => far.approvals,
    chat_list: () => [CHAT],
    chat_open: () => far.transcript ?? Promise.reject({ code: "host_away", message: "It was not sent." }),
    ...handlers,
  });
  await connect();
  const tell = async (phase, restarts = 0) => {
    calls("hosts_subscribe")[0].channel.onmessage([{ host: HOST, phase, restarts }]);
    await settle();
  };
  const emit = (...updates) => calls("events_subscribe")[0].channel.onmessage(updates);
  await tell("connected");
  return { far, calls, tell, emit };
}

test("after a cut the chat goes on from its events, and is not loaded again", async () => {
  const { calls, tell, emit } = await setUp();
  await openChat(CHAT.id);
  await tell("reconnecting");
  await tell("connected");
  emit({ chatId: CHAT.id, seq: 41, event: user("On", 2) });
  expect(shownText()).toEqual(["Go", "One", "On"]);
  expect(calls("chat_open")).toHaveLength(1);
});

test("after a restart the chat is loaded again, and follows the new numbers", async () => {
  const { far, tell, emit } = await setUp();
  await openChat(CHAT.id);
  emit({ chatId: CHAT.id, seq: 41, event: text(" two") });
  await tell("reconnecting");
  emit({ chatId: CHAT.id, seq: 42, event: text(" three") });
  far.transcript = { seq: 0, events: [user("Go"), step, text("One two three")] };
  const told = tell("connected", 1);
  emit({ chatId: CHAT.id, seq: 1, event: user("On", 2) });
  await told;
  emit({ chatId: CHAT.id, seq: 2, event: user("Further", 3) });
  expect(shownText()).toEqual(["Go", "One two three", "On", "Further"]);
});

test("a chat that could not be opened during a cut opens after it", async () => {
  const { far, tell } = await setUp();
  const { transcript } = far;
  await tell("reconnecting");
  far.transcript = null;
  await expect(openChat(CHAT.id)).rejects.toMatchObject({ code: "host_away" });
  far.transcript = transcript;
  await tell("connected");
  expect(shownText()).toEqual(["Go", "One"]);
});

test.each([
  ["reconnecting", 0, 1],
  ["disconnected", 0, 0],
  ["connected", 1, 0],
])("a host that is %s after %i restarts keeps %i approvals that the list leaves out", async (phase, restarts, kept) => {
  const { far, tell } = await setUp();
  await tell("disconnected");
  far.approvals = [{ id: `${HOST}#a` }];
  await tell("connected");
  expect(useApp.getState().approvals).toEqual(far.approvals);
  far.approvals = [];
  await tell(phase, restarts);
  await refreshApprovals();
  expect(useApp.getState().approvals).toHaveLength(kept);
});

test("a chat of another folder is asked for beside the folder, and misses nothing that comes meanwhile", async () => {
  let path = "/here";
  let arrive = () => {};
  const { calls, emit } = await setUp({
    app_state: () => stateIn(path),
    workspace_set: () => new Promise((resolve) => (arrive = resolve)),
    chat_list: () => (path === CHAT.workspace ? new Promise(() => {}) : []),
  });
  goTo(CHAT);
  await settle();
  expect(calls("chat_open")).toHaveLength(1);
  emit({ chatId: CHAT.id, seq: 40, event: text("One") }, { chatId: CHAT.id, seq: 41, event: user("On", 2) });
  path = CHAT.workspace;
  arrive();
  await vi.waitFor(() => expect(shownText()).toEqual(["Go", "One", "On"]));
  expect(calls("chat_open")).toHaveLength(1);
});

test("a host's malformed event costs a local chat nothing", async () => {
  const { emit } = await setUp();
  await openChat("local");
  emit({ chatId: CHAT.id, seq: 1, event: { type: "approval" } }, { chatId: "local", seq: 41, event: user("On", 2) });
  expect(shownText()).toEqual(["Go", "One", "On"]);
});

function Send({ owner }) {
  const { canSend, hint, submit } = useSubmit(owner, "Hi", false, () => {});
  return <button type="button" title={hint || ""} disabled={!canSend} onClick={() => submit("send")} />;
}

test("a message that waits for a host holds up no local one, and can't be sent twice", async () => {
  let arrive = () => {};
  await setUp({ chat_send: () => new Promise((resolve) => (arrive = resolve)) });
  await openChat(CHAT.id);
  useChat.setState(({ view }) => ({ view: { ...view, mode: "ask" } }));
  const { rerender } = render(<Send owner={CHAT.id} />);
  const canSendAs = (owner) => {
    rerender(<Send owner={owner} />);
    return !screen.getByRole("button").disabled;
  };
  fireEvent.click(screen.getByRole("button"));
  await act(settle);
  expect([canSendAs("local"), canSendAs(CHAT.id)]).toEqual([true, false]);
  arrive({ chatId: CHAT.id });
  await act(settle);
  expect(canSendAs(CHAT.id)).toBe(true);
});

test("a message waits for a pasted file, says so, and does not go without it", async () => {
  let arrive = () => {};
  const { calls } = await setUp({
    clipboard_files: () => new Promise((resolve) => (arrive = resolve)),
    chat_send: () => ({ chatId: CHAT.id }),
    draft_set: () => null,
  });
  await openChat(CHAT.id);
  render(<Send owner={CHAT.id} />);
  const button = screen.getByRole("button");
  paste({ clipboardData: { types: ["Files"], getData: () => "" }, preventDefault() {} });
  fireEvent.click(button);
  await vi.waitFor(() => expect(button.title).toContain("on its way"), { timeout: 20_000 });
  arrive([{ type: "path", path: "dropped-files/big.bin" }]);
  await vi.waitFor(() => expect(button.title).toContain("nothing was sent"));
  expect(calls("chat_send")).toEqual([]);
}, 30_000);
