/** Every Tauri command of version 0.1.0, called as that version took it. Only add to this file. */

import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { PATIENCE, startDesktop } from "./support/desktop";
import { command, edit, MODEL, read, startModel } from "./support/model";
import { EVERYTHING, makeProject } from "./support/project";
import { openWindow } from "./support/window";

const RELEASED = `account_list account_remove account_save account_test app_state approval_answer approval_list
changes_keep changes_list changes_revert changes_review chat_dequeue chat_enqueue chat_erase chat_export
chat_list chat_list_active chat_list_deleted chat_open chat_page chat_rename chat_rerun chat_rewind
chat_search chat_send chat_send_queued chat_set_deleted chat_set_mode chat_set_pinned chat_set_unread
chat_stats chat_stop chat_totals clipboard_files clipboard_image desktop_subscribe directory_add
directory_list directory_remove drops_subscribe events_subscribe exec_command fs_exists fs_list_files
fs_mkdir fs_open fs_read_file fs_read_image fs_watch fs_write_file job_list job_read job_stop
journal_status link_open local_servers logs_open mcp_add mcp_list mcp_log mcp_prompts mcp_remove
mcp_resources mcp_restart mcp_set_enabled mcp_set_tool_enabled mcp_sign_in mcp_sign_out mention_find
mention_index menu_set model_list model_select notify plugin_list plugin_pick plugin_remove
plugin_set_enabled preferences_get preferences_set provider_list quit_answer rule_list rule_remove
skill_list slash_command_list telemetry_get telemetry_set tour_end tour_start trust_get trust_set
undo_apply undo_preview undo_redo web_get web_set workspace_get workspace_pick workspace_relink
workspace_set zoom_set`.split(/\s+/);
const SUCCESS = { success: true };
const CHANNEL = { channel: "__CHANNEL__:4000000000" };
const [TEXT, NUMBER, LIST] = [expect.any(String), expect.any(Number), expect.any(Array)];

test("each released command takes its old arguments, and gives its old result", async () => {
  const [desktop, model] = [await startDesktop(), await startModel()];
  const tools = makeProject(desktop, { "xdg-open": '#!/bin/sh\necho "$1" >> "$0.got"\n' }, "tools");
  chmodSync(tools.path("xdg-open"), 0o755);
  const project = makeProject(desktop, { "a.txt": "old\n", ".belay/settings.json": "{}" });
  project.write("icon.png", readFileSync(join(import.meta.dirname, "../../src-tauri/icons/icon.png")));
  const window = await openWindow(desktop, [], { PATH: `${tools.root}:${process.env.PATH}` });

  const called = new Set();
  const begin = (name, args) => {
    called.add(name);
    return window.begin(name, args);
  };
  const call = async (name, args) => (await begin(name, args))();
  /** A result may have gained fields since. */
  const gives = async (name, args, result = null) => {
    const outcome = await call(name, args);
    expect({ [name]: outcome }).toMatchObject({ [name]: result });
    return outcome;
  };
  const fails = (name, args, code) => gives(name, args, { failure: { code, message: TEXT } });
  const cancelled = async (name, args, title, result) => {
    const outcome = await begin(name, args);
    const dialog = ["search", "--onlyvisible", "--name", title];
    await vi.waitFor(() => desktop.run("xdotool", ...dialog), PATIENCE);
    // The dialog drops keys while it loads.
    const isGone = async () => {
      const isThere = await desktop.run("xdotool", ...dialog, "windowactivate").then(
        () => true,
        () => false,
      );
      if (isThere) await desktop.run("xdotool", "key", "Escape");
      return !isThere;
    };
    await vi.waitUntil(isGone, { ...PATIENCE, interval: 1_000 });
    expect(await outcome()).toEqual(result);
  };
  const approval = () => vi.waitUntil(async () => (await call("approval_list"))[0], PATIENCE);
  const isIdle = () => expect.poll(async () => (await call("chat_list"))[0].status).toBe("idle");

  await gives("workspace_get", {}, { path: null });
  await fails("fs_exists", { path: "a.txt" }, "no_workspace");
  await gives("tour_start");
  await gives("app_state", {}, { tour: true });
  await gives("tour_end");
  await gives("workspace_set", { path: project.root }, SUCCESS);
  await gives(
    "app_state",
    {},
    { workspace: { path: project.root, name: "invoicer" }, recent: LIST, defaultMode: "ask" },
  );
  await cancelled("workspace_pick", {}, "^Select Folder$", { path: null });
  await fails("workspace_relink", { old: join(desktop.home, "gone") }, "not_found");

  await gives("fs_mkdir", { path: "new/deep" }, SUCCESS);
  await gives("fs_write_file", { path: "new/b.txt", content: "b" }, SUCCESS);
  await gives("fs_read_file", { path: "new/b.txt" }, { content: "b" });
  await gives("fs_exists", { path: "new/deep" }, { exists: true });
  await gives(
    "fs_list_files",
    { path: "new", pattern: "*.txt" },
    { files: [{ name: "b.txt", isDirectory: false, size: 1 }] },
  );
  await gives("fs_read_image", { path: "icon.png" }, { url: expect.stringMatching(/^data:image\/png/) });
  await gives("mention_index");
  await gives("mention_find", { query: "newb" }, ["new/b.txt"]);
  await gives("fs_open", { path: "a.txt" });
  await gives("logs_open");
  await gives("link_open", { url: model.url });
  await expect.poll(() => tools.read("xdg-open.got").trim().split("\n").length).toBe(3);

  const account = { provider: "openai-compatible", baseUrl: model.url };
  await gives("provider_list", {}, LIST);
  await gives("local_servers", {}, LIST);
  await gives("account_save", { name: "mine", account, key: "dummy" }, { name: "mine", account });
  await gives("account_list", {}, [{ name: "mine" }]);
  await gives("model_list", { name: "mine" }, LIST);
  model.script("Hello.");
  await gives("account_test", { name: "mine", model: MODEL });
  await gives("model_select", { choice: { account: "mine", model: MODEL } });
  const preferences = await gives("preferences_get", {}, { theme: "system", maxSteps: 200 });
  await gives("preferences_set", { preferences: { ...preferences, maxSteps: 50 } });
  await gives("web_set", { settings: {}, key: null }, { settings: {}, key: "none" });
  await gives("web_get", {}, { settings: {} });
  await gives("telemetry_set", { settings: {} });
  await gives("telemetry_get", {}, {});
  await gives("directory_add", { path: tools.root });
  await gives("directory_list", {}, [tools.root]);
  await gives("directory_remove", { path: tools.root });
  const { fingerprint } = await gives("trust_get", {}, { trusted: false, files: [".belay/settings.json"] });
  await gives("trust_set", { fingerprint });
  await gives("skill_list", {}, []);
  await gives("slash_command_list", {}, []);
  await cancelled("plugin_pick", {}, "^Select Folder$", null);
  await gives("plugin_list", {}, []);
  await gives("plugin_set_enabled", { path: tools.root, enabled: true });
  await gives("plugin_remove", { path: tools.root });

  const server = "everything";
  await gives("mcp_add", { pasted: JSON.stringify(EVERYTHING), name: server }, [server]);
  await expect
    .poll(() => call("mcp_list"))
    .toMatchObject([{ name: server, state: "ready", problem: null, tools: LIST }]);
  await gives("mcp_log", { server }, LIST);
  await gives("mcp_resources", {}, LIST);
  await gives("mcp_prompts", {}, LIST);
  await gives("mcp_set_tool_enabled", { tool: "mcp__everything__echo", enabled: false });
  expect((await call("mcp_sign_in", { server })).failure.message).toContain("has no sign-in");
  await gives("mcp_sign_out", { server });
  await gives("mcp_restart", { server });
  await gives("mcp_set_enabled", { server, enabled: false });
  await gives("mcp_remove", { server });

  const ran = await begin("exec_command", { command: "echo hi", cwd: "new" });
  await gives("approval_answer", { id: (await approval()).id, answer: { allow: true, remember: "workspace" } });
  expect(await ran()).toEqual({ output: "hi\n", exitCode: 0 });
  const [rule] = await gives("rule_list", { chatId: null }, [{ scope: "workspace", list: "allow" }]);
  await gives("rule_remove", { chatId: null, rule });

  model.script(read("a.txt"), edit("a.txt", ["old", "new"]), command("sleep 600", { background: true }), "Done.");
  const { chatId } = await gives("chat_send", { chatId: null, text: "Go", mode: "edit", images: [] }, { chatId: TEXT });
  const chat = { chatId };
  const asked = await approval();
  expect(asked).toMatchObject({ chatId, tool: "execute_command", reason: TEXT, subject: { type: "command" } });
  await gives("chat_list_active", {}, [{ id: chatId, status: "waiting" }]);
  await gives("chat_enqueue", { chatId, text: "Later", steers: false });
  const { events } = await gives("chat_open", chat, { seq: NUMBER, events: LIST });
  await gives("chat_dequeue", { chatId, id: events.at(-1).messages[0].id });
  await gives("approval_answer", { id: asked.id, answer: { allow: true } });
  await isIdle();
  await gives("chat_send_queued", chat);
  await gives("chat_stop", chat);
  await gives("chat_set_mode", { chatId, mode: "ask" });
  await fails("chat_rerun", { chatId, callId: "none", access: "full" }, "not_found");
  await gives("chat_open", { chatId, paged: true }, { events: LIST });
  await gives("chat_page", { chatId, end: 1 }, { events: [{ type: "user", text: "Go" }], earlier: null });
  await gives("chat_totals", { chatId, end: 1 }, []);
  await gives("chat_stats", chat, { turns: 1 });
  const [{ id }] = await gives("job_list", {}, [{ id: TEXT }]);
  await gives("job_read", { id }, { job: { id } });
  await gives("job_stop", { id });

  const span = { type: "chat" };
  const choices = { leave: [], include: [], overwrite: [] };
  const restored = { restored: ["a.txt"], conflicts: [], notCovered: [], failures: [] };
  await gives("journal_status", {}, expect.not.objectContaining({ failure: expect.anything() }));
  await gives("changes_list", { chatId, span }, { files: [{ path: "a.txt", undoable: "yes" }], canRedo: false });
  await gives("changes_review", { chatId, span, path: "a.txt" }, { diff: { path: "a.txt", hunks: LIST } });
  await gives("changes_revert", { chatId, span, path: "a.txt", hunk: null }, restored);
  await gives("undo_redo", { chatId, choices }, restored);
  await gives("changes_keep", { chatId, span, path: null, hunk: null });
  await gives("undo_preview", { chatId, span }, { files: [{ path: "a.txt", kept: true }], notCovered: LIST });
  await gives("undo_apply", { chatId, span, choices }, restored);
  await gives("chat_rewind", { chatId, turn: 1, files: null }, { restored: [] });

  await gives("chat_rename", { chatId, title: "Named" });
  await gives("chat_set_pinned", { chatId, pinned: true });
  await gives("chat_set_unread", { chatId, unread: true });
  await gives("chat_list", {}, [{ id: chatId, title: "Named", workspace: project.root, pinned: true, unread: true }]);
  await gives("chat_search", { query: "named" }, [{ chat: { id: chatId } }]);
  await cancelled("chat_export", { chatId, format: "json" }, "^Save File$", null);
  await gives("chat_set_deleted", { chatId, deleted: true });
  await gives("chat_list_deleted", {}, [{ id: chatId }]);
  await gives("chat_erase", chat);
  await gives("account_remove", { name: "mine" });

  await gives("clipboard_image");
  await gives("clipboard_files", {}, []);
  await gives("notify", { title: "Title", body: "Body" });
  await gives("zoom_set", { factor: 1 });
  await gives("menu_set", { menus: [{ id: "file", label: "File", items: [{ id: "quit", label: "Quit" }] }] });
  await gives("quit_answer", { quit: false });
  await gives("fs_watch", { folders: ["."], ...CHANNEL });
  for (const name of ["events_subscribe", "desktop_subscribe", "drops_subscribe"]) await gives(name, CHANNEL);

  expect(RELEASED).toHaveLength(102);
  expect([...called].sort()).toEqual(RELEASED.toSorted());
});
