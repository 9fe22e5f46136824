/** The eight Tauri commands, called from the real page. */

import { statSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { startDesktop } from "./support/desktop";
import { makeProject, startChat } from "./support/project";
import { APPROVAL, openWindow } from "./support/window";

const fails = (code, words = "") => ({
  failure: expect.objectContaining({ code, message: expect.stringContaining(words) }),
});

test("the workspace and file commands work inside the workspace, and nowhere else", async () => {
  const desktop = await startDesktop();
  const project = makeProject(desktop, {
    "a.txt": "héllo\n",
    ".gitignore": "a.txt\n",
    "big.txt": "x".repeat(11_000_000),
    program: Buffer.from([0x7f, 0x45, 0x4c, 0x46, 0, 0, 1, 0, 0, 0]),
  });
  const sibling = makeProject(desktop, { "secret.txt": "secret" }, "invoicer-2");
  symlinkSync(sibling.root, project.path("link"));
  const { invoke } = await openWindow(desktop);

  const steps = [
    ["workspace_get", {}, { path: null }],
    ["fs_read_file", { path: "a.txt" }, fails("no_workspace")],
    ["exec_command", { command: "true" }, fails("no_workspace")],
    ["workspace_set", { path: project.path("missing") }, fails("file_not_found")],
    ["workspace_set", { path: project.path("a.txt") }, fails("wrong_file_type")],
    ["workspace_set", { path: project.root }, { success: true }],
    ["workspace_get", {}, { path: project.root }],
    ["fs_read_file", { path: "a.txt" }, { content: "héllo\n" }],
    ["fs_read_file", { path: project.path("a.txt") }, { content: "héllo\n" }],
    ["fs_read_file", { path: "b.txt" }, fails("file_not_found", "b.txt")],
    ["fs_read_file", { path: "big.txt" }, fails("file_too_large", "10 MB")],
    ["fs_read_file", { path: "program" }, fails("encoding_error")],
    ["fs_exists", { path: "x/y" }, { exists: false }],
    ["fs_mkdir", { path: "x/y" }, { success: true }],
    ["fs_exists", { path: "x/y" }, { exists: true }],
    ["fs_mkdir", { path: "a.txt/z" }, fails("wrong_file_type")],
    ["fs_write_file", { path: "x/new.md", content: "one" }, { success: true }],
    ["fs_write_file", { path: "x/new.md", content: "中文" }, { success: true }],
    ["fs_write_file", { path: "x", content: "" }, fails("wrong_file_type")],
    ["fs_list_files", { path: "missing" }, fails("file_not_found")],
  ];
  for (const [command, args, outcome] of steps) {
    expect.soft(await invoke(command, args), `${command} ${JSON.stringify(args)}`).toEqual(outcome);
  }
  expect(project.read("x/new.md")).toBe("中文");

  const modifiedTime = expect.closeTo(statSync(project.path("x/new.md")).mtimeMs, -1);
  expect(await invoke("fs_list_files", { path: "x", pattern: "*.md" })).toEqual({
    files: [{ name: "new.md", path: project.path("x/new.md"), isDirectory: false, size: 6, modifiedTime }],
  });
  const { files } = await invoke("fs_list_files", { path: "." });
  expect(files.map((file) => file.name).sort()).toEqual([".gitignore", "a.txt", "big.txt", "link", "program", "x"]);

  for (const command of ["fs_read_file", "fs_write_file", "fs_list_files", "fs_exists", "fs_mkdir"]) {
    for (const path of ["../invoicer-2/secret.txt", sibling.path("secret.txt"), "link/secret.txt"]) {
      expect
        .soft(await invoke(command, { path, content: "x" }), `${command} ${path}`)
        .toEqual(fails("outside_workspace"));
    }
  }
  expect(sibling.read("secret.txt")).toBe("secret");
});

test("exec_command takes the gate, and is ended after 30 s", async () => {
  const permissions = { allow: ["echo", "sleep"], deny: ["touch forbidden"] };
  const { window, project } = await startChat({ "sub/a.txt": "inside\n" }, { permissions });
  const exec = (command, cwd) => window.begin("exec_command", { command, cwd });
  const outcome = async (...args) => (await exec(...args))();
  const slow = await exec("echo part; sleep 300");

  expect(await outcome("echo hi")).toEqual({ output: "hi\n", exitCode: 0 });
  expect(await outcome("echo hi", "..")).toEqual(fails("outside_workspace"));
  expect(await outcome("touch forbidden")).toEqual(fails("denied"));
  // No such program exists, so this is harmless even if it ran.
  expect(await outcome("mkfs.no-such-kind nothing")).toEqual(fails("blocked_command"));

  const approved = await exec("cat a.txt; echo oops >&2; exit 3", "sub");
  await window.sees("In ~/code/invoicer/sub, stopped after 30 s", APPROVAL);
  await window.press("Run once");
  expect(await approved()).toEqual({ output: "inside\n", error: "oops\n", exitCode: 3 });

  const denied = await exec("touch unwanted");
  await window.sees("touch unwanted", APPROVAL);
  await window.press("Deny");
  expect(await denied()).toEqual(fails("denied"));
  expect([project.has("unwanted"), project.has("forbidden")]).toEqual([false, false]);

  expect(await slow()).toEqual(fails("timeout", "part"));
});
