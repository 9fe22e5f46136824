import { existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { PATIENCE } from "./support/desktop";
import { call } from "./support/model";
import { makeProject, startChat } from "./support/project";
import { DIALOG, SIDEBAR, TRANSCRIPT } from "./support/window";

async function choose(window, title, action) {
  await window.press(title, SIDEBAR);
  await window.press(`More for ${title}`);
  await window.press(action);
}

test("a chat is renamed, pinned, found, deleted, brought back and erased", async () => {
  const { window, model } = await startChat();
  model.script("发票的总额已经修好了。", "Nothing to do.");
  await window.say("First");
  await window.finishes("修好了");
  await window.press("New chat", SIDEBAR);
  await window.say("Second");
  await window.finishes("Nothing to do.");

  await choose(window, "First", "Rename");
  await window.sees("Rename the chat", DIALOG);
  await window.keys("T", "a", "x", "Return");
  await choose(window, "Tax", "Pin");
  await window.sees("Pinned Tax Today Second", SIDEBAR);
  await choose(window, "Second", "Delete");
  await window.sees("Pinned Tax Deleted Undo", SIDEBAR);
  await window.photograph("chat-deleted");
  await expect.poll(window.focused).toBe("Message");
  await window.press("Undo", SIDEBAR);
  await expect.poll(window.focused).toBe("Message");
  await choose(window, "Second", "Delete");
  await window.press("Dismiss", SIDEBAR);

  await window.press("Search chats");
  await window.fill("Search chats", "总额");
  await window.sees("Tax 发票的总额", SIDEBAR);
  await window.click('//nav//button[contains(., "总额")]');
  await window.sees("修好了", TRANSCRIPT);
  await window.photograph("chat-search");
  await window.keys("ctrl+k");
  await expect.poll(window.focused).toBe("Search chats");
  await window.type("th");
  await window.press("New chat", SIDEBAR);
  await window.sees("Search chats Pinned Tax", SIDEBAR);
  await window.keys("ctrl+k");
  await window.type("tax");
  await window.keys("Down", "Return");
  await window.sees("修好了", TRANSCRIPT);
  await expect.poll(window.focused).toBe("Message");

  await window.click("//nav/button[1]");
  await window.press("Deleted chats");
  await window.sees("Second", DIALOG);
  await window.photograph("deleted-chats");
  await window.press("Erase…");
  await window.press("Erase");
  await window.sees("No chat is deleted.");
});

test("a chat is exported where the system's dialog says", async () => {
  const { window, model, desktop } = await startChat();
  model.script("The answer.");
  await window.say("Why/../so?");
  await window.finishes("The answer.");
  await choose(window, "Why/../so?", "Export as Markdown…");
  const file = join(desktop.home, "Why-so-chat.md");
  // The dialog drops keys while it loads.
  const save = ["search", "--onlyvisible", "--name", "^Save File$", "windowactivate"];
  await vi.waitUntil(
    async () => {
      await desktop.run("xdotool", ...save).then(
        () => desktop.run("xdotool", "key", "Return"),
        () => {},
      );
      return existsSync(file);
    },
    { ...PATIENCE, interval: 1_000 },
  );
  await expect.poll(() => readFileSync(file, "utf8")).toContain("## Belay\n\nThe answer.\n");
});

test("a renamed folder's chat is found, relinked, and can still be undone", async () => {
  const { window, model, project, desktop } = await startChat({}, { defaultMode: "edit" });
  model.script(call("write_file", { path: "made.txt", content: "x" }), "Written.");
  await window.say("Write it");
  await window.finishes("Written.");
  const moved = `${project.root}-2`;
  renameSync(project.root, moved);
  await window.invoke("workspace_set", { path: makeProject(desktop, {}, "unrelated").root });
  await window.browser.refresh();
  await window.press("Relink invoicer…", SIDEBAR);
  await window.sees("It is ~/code/unrelated", DIALOG);
  await window.photograph("relink");
  await window.press("Pick the new place…", DIALOG);
  await desktop.chooseFolder(moved);
  await window.press("Write it", SIDEBAR);
  await window.press("Undo turn");
  await window.press("Undo 1 file");
  await expect.poll(() => existsSync(join(moved, "made.txt"))).toBe(false);
});
