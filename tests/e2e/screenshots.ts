import { randomBytes } from "node:crypto";
import { readFileSync, renameSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import chinese from "../../ui/src/locales/zh-CN.json";
import { seriousFindings } from "./support/axe";
import { startDesktop } from "./support/desktop";
import { call, command, edit, MODEL, read, startModel } from "./support/model";
import { EVERYTHING, enterProvider, FIX, INVOICER, makeProject, startChat, writeSettings } from "./support/project";
import { serve } from "./support/site";
import { APPROVAL, DIALOG, openWindow, PANEL, SIDEBAR } from "./support/window";

const NEW_TEST = `from billing.total import total


def test_a_half_rounds_up():
    assert str(total([(1, "0.125")])) == "0.13"
`;

/** Any two of theme, language and size meet in each way. The last is the one that the script goes on in. */
const LOOKS = [
  { name: "dark-zh", theme: "dark", language: "zh-CN", size: [1440, 800] },
  { name: "small-zh", theme: "light", language: "zh-CN", size: [900, 600] },
  { name: "small-dark", theme: "dark", language: "en", size: [900, 600] },
  { name: "light", theme: "light", language: "en", size: [1440, 800] },
];

/**
 * A change of language closes menus and the like, so `open` opens them anew, by their names in that language.
 * `layers` is how many it opens, one over the other.
 */
const photographer =
  (window) =>
  async (screen, open, layers = 1) => {
    for (const { name, theme, language, size } of LOOKS) {
      await window.invoke("preferences_set", {
        preferences: { ...(await window.invoke("preferences_get")), theme, language },
      });
      await window.browser.execute(() => dispatchEvent(new Event("focus")));
      await window.browser.setWindowRect(0, 0, ...size);
      await expect.poll(() => window.count(`/html[@data-theme="${theme}"][@lang="${language}"]`)).toBe(1);
      await open?.((text) => (language === "en" ? text : chinese[text]));
      // Colours and the dialogs' buttons come a moment after the text.
      await setTimeout(1_000);
      await window.browser.executeAsync((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
      await window.photograph(`${screen}-${name}`);
      if (language === "en") expect.soft(await seriousFindings(window), `${screen}-${name}`).toEqual([]);
      if (open) await window.keys("--delay", "300", ...Array(layers).fill("Escape"));
    }
  };

test("every screen, in both themes, both languages and the smallest size", async () => {
  const [desktop, model] = [await startDesktop(), await startModel()];
  await desktop.startKeyring();
  const project = makeProject(desktop, { ...INVOICER, "tests/fixtures/old.json": "{}\n" });
  await desktop.run("git", "init", "--initial-branch=main", project.root);
  writeSettings(desktop, { permissions: { allow: ["pytest"] } });
  const window = await openWindow(desktop);
  const photograph = photographer(window);

  await photograph("first-run");
  await window.press("Open a folder…");
  await desktop.chooseFolder(project.root);
  await window.sees("API key");
  await photograph("provider");
  await enterProvider(window, model, "dummy");
  await window.click(`//button[@title="${MODEL}"]`);
  await photograph("new-chat");
  await photograph("modes", (t) => window.press(`${t("Mode")}: ${t("Ask first")}`));

  for (const title of ["给发票加上编号", "Explain the tax module"]) {
    model.script(
      `## Three steps\n\n1. Read \`net\`\n2. See [the docs](https://docs.python.org)\n\n\`\`\`python\n${NEW_TEST}\`\`\`\n\n| Rate | Use |\n|-|-|\n| 19% | default |\n\nThat is all.`,
    );
    await window.say(title);
    await window.finishes("That is all.");
    if (title.startsWith("Explain")) await photograph("markdown");
    await window.press("New chat");
  }

  model.script(
    [
      { reasoning: "Probably rounding." },
      call("search_files", { pattern: String.raw`round\(` }),
      read("billing/total.py"),
      read("tests/test_total.py"),
    ],
    [
      "Each line is rounded before the `sum`, so the error adds up. I'll sum exact decimals and round once.",
      edit("billing/total.py", ...FIX),
      call("write_file", { path: "tests/test_half.py", content: NEW_TEST }),
      command("pytest -q --color=yes"),
    ],
    "Fixed. Totals now round **once**, half up, and a new test covers the half cent.",
    command("rm -r tests/fixtures && python3 gen.py > gen.log && pytest -q", {
      description: "Regenerate the fixtures, then check that the tests still pass.",
    }),
    "I'll leave them.",
  );
  await window.say("Totals are a cent off on some invoices. Find out why, and fix it.");
  await window.sees("quantize", APPROVAL);
  await photograph("edit-approval");
  await window.press("Allow edits in this chat");
  await window.finishes("Fixed.");
  await window.press("Open the panel");
  await window.sees("quantize", PANEL);
  await photograph("chat");

  for (const tab of ["Files", "Commands"]) {
    await window.press(tab, PANEL);
    await photograph(tab.toLowerCase());
  }
  await window.press("Open the terminal");
  await expect.poll(window.focused).toBe("Terminal input");
  await window.type("ls\n");
  await window.sees("pytest.ini", '//section[@class="dock"]');
  await photograph("terminal");
  await window.press("Hide the terminal");
  await window.press("Close the panel");

  await window.say("Regenerate the fixtures");
  await window.sees("gen.log", APPROVAL);
  await photograph("command-approval");
  await window.press("Deny");
  await window.finishes("I'll leave them.");

  project.write("billing/total.py", project.read("billing/total.py").replace('"0.01"', '"0.05"'));
  await window.press("Undo turn");
  await window.sees("conflict", DIALOG);
  await photograph("undo");
  await window.press("Cancel");
  await window.press("Settings");
  for (const page of ["Providers", "Permissions", "Directories", "Limits", "Appearance", "Shortcuts"]) {
    await window.press(page);
    await photograph(`settings-${page.toLowerCase()}`);
  }
  await window.press("Close");
  await window.keys("ctrl+p");
  await window.sees("Command palette", DIALOG);
  await photograph("palette");
});

test("failures and menus, in every look", async () => {
  const icon = readFileSync(new URL("../../src-tauri/icons/icon.png", import.meta.url));
  const { window, model } = await startChat({ "logo.png": icon }, { defaultMode: "auto" });
  const photograph = photographer(window);

  model.script(
    [read("../notes.md"), command("mv logo.png icon.png"), command("touch ~/outside")],
    { status: 429, message: "Too many requests", headers: { "retry-after": "500" } },
    { status: 401, message: "Incorrect API key" },
    command("echo \u202Etxt.sh > note && git push", { access: "full" }),
  );
  await window.say("Rename the logo");
  await window.sees("Trying again");
  await window.fill("Message", "Then update the README");
  await window.press("Queue");
  await photograph("retry");
  await window.press("Stop");
  await window.finishes("Stopped.");
  await window.press("Remove this message");
  await window.press("Review");
  await window.press("Continue");
  await window.finishes("Incorrect API key");
  await photograph("failed");
  await window.press("Close the panel");
  await photograph("models", (t) => window.press(`${t("Model")}: ${MODEL}`));
  await photograph("meter", (t) => window.click(`//button[@title="${t("Context and cost")}"]`));
  await photograph("add-provider", async (t) => {
    for (const name of ["Settings", "Add a provider", "More settings"]) await window.press(t(name));
  });
  await window.say("Push");
  await window.sees("git push", APPROVAL);
  await photograph("rules", () => window.click(`${APPROVAL}//button[contains(@class, "shrinks")][not(@disabled)]`));
});

test("a turn in progress and the sidebar's screens, in every look", async () => {
  const { window, model, project } = await startChat(INVOICER);
  const photograph = photographer(window);
  const todos = ["completed", "in_progress"].map((status, at) => ({ content: ["Find the bug", "Fix it"][at], status }));
  model.script(
    [call("update_todos", { todos }), call("new_task", { prompt: "Find every call of round" })],
    "There is one, in `billing/total.py:5`.",
    call("ask_followup_question", {
      question: "Which rounding?",
      options: ["Half up", "Half even", "Towards zero", "As the tax office says"],
    }),
    call("attempt_completion", { result: "The total rounds **once**, at `billing/total.py:5`." }),
  );
  await window.say("Fix the totals");
  await window.sees("Which rounding?");
  await photograph("question");
  await photograph("quit", () => window.keys("ctrl+q"));
  await window.press("Half up");
  await window.finishes("rounds once");
  await window.press("billing/total.py:5");
  await photograph("viewer");
  await window.press("Close the panel");
  await photograph("mention", async (t) => {
    await window.click('//*[@id="message"]');
    await window.keys("ctrl+a", "Delete");
    await window.fill(t("Message"), "@tot");
    await window.sees("test_total.py");
  });
  // These buttons show only under the pointer or the focus, so a key presses them.
  await photograph("rewind", (t) => window.fill(t("Go back to before this message"), "\uE007"));
  await photograph("edit-message", (t) => window.fill(t("Edit this message"), "\uE007"));
  const openChatMenu = (t) => window.fill(t("More for {{title}}").replace("{{title}}", "Fix the totals"), "\uE007");
  await photograph("chat-menu", openChatMenu);
  await photograph("rename", (t) => openChatMenu(t).then(() => window.press(t("Rename"))));
  await photograph("search", async (t) => {
    await window.keys("ctrl+k");
    await window.fill(t("Search chats"), "totals");
  });
  const [{ id: chatId }] = await window.invoke("chat_list");
  await window.invoke("chat_set_deleted", { chatId, deleted: true });
  await photograph("deleted-chats", async (t) => {
    await window.click("//nav/button[1]");
    await window.press(t("Deleted chats"));
  });

  await window.invoke("chat_set_deleted", { chatId, deleted: false });
  renameSync(project.root, `${project.root}-2`);
  await window.invoke("workspace_set", { path: `${project.root}-2` });
  await window.browser.refresh();
  await photograph("relink", () => window.click(`${SIDEBAR}//button[contains(., "invoicer…")]`));
});

test("trust, servers, plugins, the web and the figures, in every look", async () => {
  const hooks = { PostToolUse: [{ matcher: "write_file", hooks: [{ type: "command", command: "ruff format ." }] }] };
  const skill = "---\ndescription: Use when asked for release notes or a changelog entry.\n---\nGroup the changes.";
  const { window, model, desktop } = await startChat({
    ".belay/settings.json": JSON.stringify({ hooks, permissions: { allow: ["pytest"] } }),
    ".mcp.json": JSON.stringify({ mcpServers: { db: { command: "db-server", env: { DB: "invoices" } } } }),
    ".agents/skills/release-notes/SKILL.md": skill,
  });
  const photograph = photographer(window);
  await window.sees("ruff format", DIALOG);
  await photograph("trust");
  const plugin = makeProject(
    desktop,
    { "commands/ship.md": "Ship it.", "hooks/hooks.json": JSON.stringify({ hooks }) },
    "house",
  );
  writeSettings(desktop, { mcpServers: { demo: EVERYTHING }, plugins: [{ path: plugin.root }] });
  await window.press("Trust", DIALOG);
  await window.loses("until you trust it");

  const url = await serve("<title>Invoice</title><h1>Invoice 42</h1><button>Pay</button><script>total()</script>");
  model.script(
    call("mcp__demo__get-sum", { a: 2, b: 3 }),
    call("browser_action", { action: "open", url }),
    "It throws.",
  );
  await window.say("Check the invoice page");
  await window.sees("get-sum", APPROVAL);
  await photograph("tool-approval");
  await window.press("Run once");
  await window.sees(url, APPROVAL);
  await photograph("web-approval");
  await window.press("Run once");
  await window.finishes("It throws.");
  await photograph("browser");
  await window.say("/stats");
  await photograph("stats");
  await window.press("Close", DIALOG);
  await window.press("Settings", SIDEBAR);
  for (const tab of ["MCP servers", "Extensions", "What was found", "Web"]) {
    await window.press(tab, DIALOG);
    await photograph(`settings-${tab.split(" ")[0].toLowerCase()}`);
  }
});

test("undo's reasons, redo, history, branches and the budget, in every look", async () => {
  const picture = (path) => readFileSync(new URL(`../../${path}`, import.meta.url));
  const files = {
    ...INVOICER,
    ".gitignore": "dist/\n",
    "docs/guide.md": "# Guide\n",
    "logo.png": picture("docs/images/chat.png"),
    "new-logo.png": picture("src-tauri/icons/icon.png"),
    "scans.bin": randomBytes(3_000_000),
    "serve.sh": "sleep 3; date > server.log; date > server.pid; sleep 600",
  };
  const { window, model, project, desktop } = await startChat(files, { defaultMode: "full" });
  const photograph = photographer(window);
  await desktop.run("git", "init", "--initial-branch=main", project.root);
  model.script(
    read("billing/total.py"),
    edit("billing/total.py", ...FIX),
    ...["mv docs manual", "gzip scans.bin", "mv new-logo.png logo.png"].map((line) => command(line)),
    command("mkdir dist && touch dist/app.js dist/app.css"),
    command("sh serve.sh --port 8000 --reload", { background: true }),
    "Tidied.",
    "You are welcome.",
    "Glad to help.",
  );
  await window.say("Fix the totals, and tidy up");
  await window.finishes("Tidied.");
  project.write("billing/total.py", project.read("billing/total.py").replace('"0.01"', '"0.05"'));
  await desktop.run("git", "-C", project.root, "switch", "--create", "release");
  await window.press("Review");
  await window.sees("server.pid", PANEL);
  await photograph("review-reasons");
  await window.press("Close the panel");
  await photograph("undo-reasons", async (t) => {
    await window.press(t("Undo turn"));
    await window.press(t("Overwrite {{path}}").replace("{{path}}", "billing/total.py"));
  });
  project.write("scans.bin", "a new scan");
  await photograph("undo-holds", async (t) => {
    await window.press(t("Undo turn"));
    await window.click(`${DIALOG}//button[@aria-expanded="true"]`);
    await window.sees(t("last copy?"), DIALOG);
  });
  await window.press("Undo turn");
  await window.click(`${DIALOG}//button[contains(@class, "primary")][not(@disabled)]`);
  await window.sees("Partly undone.");
  await photograph("outcome");
  await photograph("redo", (t) => window.press(t("Redo")));

  const openHistory = async (t, query) => {
    await window.keys("ctrl+p");
    await window.fill(t("Find a command or a chat"), `${t("File history")}\uE007`);
    await window.sees("billing/total.py", DIALOG);
    if (query) await window.fill(t("Find a file"), `${query}\uE007`);
  };
  await photograph("history-files", openHistory);
  await photograph("history", (t) => openHistory(t, "total.py").then(() => window.fill(t("Versions"), "\uE015")));
  await photograph("history-image", (t) => openHistory(t, "logo.png"));

  await window.say("Thanks");
  await window.finishes("You are welcome.");
  await window.click('(//button[@aria-label="Edit this message"])[2]');
  await window.fill("Edited message", ", that was all");
  await window.press("Send from here");
  await window.finishes("Glad to help.");
  await photograph("branches", () => window.click('//main/header/button[contains(., "1")]'));
  await photograph(
    "budget",
    async (t) => {
      await window.press(t("Settings"), SIDEBAR);
      await window.press(t("Limits"));
      await window.retype(t("Space for undo (MB)"), "1\uE007");
      await window.sees(t("Lower it"));
    },
    2,
  );
});

test("a command that undo can't cover, in every look", async () => {
  const { window, model } = await startChat({ "dump.sql": randomBytes(3_000_000) }, { undoBudgetMb: 1 });
  model.script(command("rm dump.sql"));
  await window.say("Remove the dump");
  await window.sees("3 MB", APPROVAL);
  await photographer(window)("at-risk");
});

test("the tour, in every look", async () => {
  const window = await openWindow(await startDesktop());
  await window.press("Take the tour");
  await window.press("Apply");
  await window.press("Run once");
  await window.finishes("with a real model.");
  await photographer(window)("tour");
});
