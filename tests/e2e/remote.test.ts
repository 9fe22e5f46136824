import { chmodSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeEach, expect, test, vi } from "vitest";
import { seriousFindings } from "./support/axe";
import { PATIENCE, startDesktop } from "./support/desktop";
import { startHost, USER, whyNoHost } from "./support/host";
import { call, command, edit, MODEL, pause, read, startModel } from "./support/model";
import { FIX, INVOICER, makeProject, TOTAL, writeSettings } from "./support/project";
import { APPROVAL, DIALOG, openWindow, PANEL, SIDEBAR, TRANSCRIPT } from "./support/window";

const KEY = "dummy-key-7c41e0";
const PASSPHRASE = "open sesame";
const FILE = "billing/total.py";
const HEADER = "//main/header";
const BANNER = '//main/*[@role="status"]';
const SCREEN = '//section[@class="dock"]//*[@data-shown="true"]';
const QUESTION = `${DIALOG}[@data-uninvited]`;
const option = (name) => `${DIALOG}//*[@role="option"][span="${name}"]`;
const chatRow = (title) => `${SIDEBAR}//button[.//span="${title}"]`;

beforeEach(({ skip }) => {
  const why = whyNoHost();
  if (why) skip(why);
});

async function setUp(files, hostOptions) {
  const [desktop, model] = [await startDesktop(), await startModel()];
  const host = await startHost(desktop, files, hostOptions);
  const env = { BELAY_PROVIDER: "openai-compatible", BELAY_MODEL: MODEL, BELAY_BASE_URL: model.url };
  const open = (args, more) => openWindow(desktop, args, { ...env, ...more });
  return { desktop, model, host, relay: host.relay, project: host.project, open };
}

async function check(window, screen) {
  expect(await seriousFindings(window)).toEqual([]);
  await window.photograph(`remote-${screen}`);
}

async function isOn(window, host) {
  await expect.poll(() => window.count(`${HEADER}/button[.="${host}"]`)).toBe(1);
}

async function reconnect(window, relay) {
  relay.mend();
  await expect.poll(() => window.count(BANNER)).toBe(0);
}

test("a new host is checked, gets Belay and is lent a key, and a turn's edit and command there are undone", async () => {
  const { desktop, model, host, project, open } = await setUp(INVOICER, { isNew: true, passphrase: PASSPHRASE });
  const window = await open([], { BELAY_API_KEY: KEY });
  await check(window, "welcome");
  await window.press("Open a remote folder…");
  await window.sees("box spare", DIALOG);
  await check(window, "hosts");
  await window.click(option("box"));

  const fingerprint = (await desktop.run("ssh-keygen", "-lf", join(host.root, "etc/ssh/host_key.pub"))).split(" ")[1];
  await window.sees(fingerprint, QUESTION);
  await check(window, "host-key");
  await window.press("Yes");
  await window.sees("Enter passphrase", QUESTION);
  await window.fill("Password, passphrase or code", PASSPHRASE);
  await check(window, "passphrase");
  await window.press("Continue");
  await window.sees(`${USER.home}/.local/share/belay/programs/`, QUESTION);
  await check(window, "install");
  await window.press("Install");
  expect(readFileSync(join(desktop.home, ".ssh/known_hosts"), "utf8")).toContain("ssh-ed25519");

  await window.click(option("code"));
  await window.sees("invoicer", DIALOG);
  await window.fill("Path on the host", "inv\uE007");
  await window.sees("billing tests", DIALOG);
  await check(window, "folders");
  await window.press("Open this folder");
  await isOn(window, "box");

  model.script(read(FILE), edit(FILE, ...FIX), command("id -un > who; rm pytest.ini"), "Fixed.");
  await window.fill("Message", "Fix the total");
  await window.press("Send");
  await window.sees("The host's administrator could read it.", QUESTION);
  await check(window, "lend");
  expect(model.requests).toEqual([]);
  await window.press("Lend the key");
  await window.press("Apply");
  await window.sees("Run this command? box", APPROVAL);
  await window.sees(host.folder, APPROVAL);
  await check(window, "approval");
  await window.press("Run once");
  await window.finishes("Fixed.");
  expect(model.requests.at(-1).authorization).toBe(`Bearer ${KEY}`);
  expect(project.read(FILE)).toBe(TOTAL.replace(...FIX[0]).replace(...FIX[1]));
  expect([project.read("who"), project.has("pytest.ini")]).toEqual([`${USER.name}\n`, false]);
  expect(await host.listeningPorts()).toBe("");
  await check(window, "chat");

  host.relay.cut();
  host.relay.mend();
  await window.fill("Password, passphrase or code", PASSPHRASE);
  await window.press("Continue");
  await window.press("Undo turn");
  await window.press("Undo 3 files");
  await window.sees("2 files restored");
  expect([project.read(FILE), project.read("pytest.ini")]).toEqual([TOTAL, INVOICER["pytest.ini"]]);
  expect([project.has("who"), statSync(project.path("pytest.ini")).uid]).toEqual([false, USER.id]);

  const filesWith = (text, folder) =>
    desktop.run("grep", "-rlF", text, folder).catch((error) => (error.code === 1 ? "" : Promise.reject(error)));
  expect(await filesWith("Fix the total", host.root)).not.toBe("");
  expect(await filesWith(KEY, host.root)).toBe("");
  expect(await filesWith(PASSPHRASE, desktop.home)).toBe("");

  await window.press("Connection to box", HEADER);
  await window.sees("only in its memory", DIALOG);
  await check(window, "connection");
  await window.press("Forget");
  await window.sees("Pick a folder");
  await window.loses("invoicer");
});

test("a chat goes on whole after cuts in mid-stream, in mid-approval and in mid-edit, and after a crash", async () => {
  const { model, host, relay, project, open } = await setUp({ "list.txt": "one\n" });
  const window = await open([host.address]);
  await isOn(window, "box");
  const cut = async (within = BANNER) => {
    relay.cut();
    await window.sees("Reconnecting to box", within);
  };

  const [lost, late] = [pause(), pause()];
  model.script(
    ["First, ", lost.held, "second, ", late.held, "third.", read("list.txt")],
    command("echo ran >> runs"),
    edit("list.txt", ["one\n", "one\ntwo\n"]),
    edit("list.txt", ["two\n", "two\nthree\n"]),
    "All done.",
  );
  await window.say("Go");
  await window.sees("First,", TRANSCRIPT);
  relay.hold("toWindow");
  lost.release();
  await relay.holdsAll("toWindow");
  await cut();
  late.release();
  await check(window, "reconnecting");
  await reconnect(window, relay);

  await window.sees("echo ran >> runs", APPROVAL);
  await cut(APPROVAL);
  await check(window, "approval-cut");
  await reconnect(window, relay);
  expect(project.has("runs")).toBe(false);
  await window.press("Run once");

  // The edit is made, and word of it is lost.
  await window.sees("two", APPROVAL);
  relay.hold("toWindow");
  await window.press("Apply");
  await expect.poll(() => project.read("list.txt")).toBe("one\ntwo\n");
  await cut(APPROVAL);
  await reconnect(window, relay);

  // The answer itself is lost.
  await window.sees("three", APPROVAL);
  relay.hold("toHost");
  await window.press("Apply");
  await relay.holdsAll("toHost");
  await cut(APPROVAL);
  expect(project.read("list.txt")).toBe("one\ntwo\n");
  await reconnect(window, relay);

  await window.finishes("All done.");
  expect([project.read("list.txt"), project.read("runs")]).toEqual(["one\ntwo\nthree\n", "ran\n"]);
  expect([model.requests.length, await window.count('//*[@role="alert"]')]).toEqual([5, 0]);
  await window.sees("2 files changed", TRANSCRIPT);
  const live = await window.text(TRANSCRIPT);
  expect(live).toMatch(/^Go First, second, third\. Read list\.txt/);
  expect(live.match(/Edited list\.txt/g)).toHaveLength(2);
  await window.browser.refresh();
  await expect.poll(() => window.text(TRANSCRIPT)).toBe(live);

  await window.keys("ctrl+grave");
  await window.sees(`${USER.name}@`, SCREEN);
  await window.type("kept=42\n");
  await window.sees("kept=42", SCREEN);
  await cut();
  await window.fill("Message", "Are you there?");
  await window.press("Send");
  await window.sees("not sent", '//main//*[@role="alert"]');
  expect(await window.value("Message")).toBe("Are you there?");
  await check(window, "not-sent");
  await reconnect(window, relay);
  await window.click(SCREEN);
  await window.type("echo $kept-still\n");
  await window.sees("42-still", SCREEN);

  await host.killBelay();
  await window.loses("42-still", SCREEN);
  await window.sees(`${USER.name}@`, SCREEN);
  await window.press("Hide the terminal");
  model.script("Still here.");
  await window.press("Send");
  await window.finishes("Still here.");
  await window.sees(`${live.trim()} Are you there? Still here.`, TRANSCRIPT);
  expect(await window.count('//*[@role="alert"]')).toBe(0);
  expect(model.heard()).toContain("All done.");
});

test("a key that is not lent stays here, and a worktree's approval there waits for the next window", async () => {
  const { model, host, project, open } = await setUp({ "a.txt": "a" });
  let window = await open([host.address], { BELAY_API_KEY: KEY });
  await isOn(window, "box");
  await window.press("Where: In this folder");
  await window.press("In a worktree");
  await window.fill("Message", "Add b");
  await window.press("Send");
  await window.press("Don't lend");
  await window.sees("You did not lend your key", '//main//*[@role="alert"]');
  expect([model.requests, await window.value("Message")]).toEqual([[], "Add b"]);

  model.script(call("write_file", { path: "b.txt", content: "b" }), "Added.");
  await window.press("Send");
  await window.press("Lend the key");
  await window.sees("b.txt", APPROVAL);
  await window.kill();

  window = await open([], { BELAY_API_KEY: KEY });
  await window.click(chatRow("Add b"));
  await window.press("Apply");
  await window.finishes("Added.");
  expect(project.has("b.txt")).toBe(false);
  await window.press("Bring over");
  await window.press("Bring over 1 file");
  await window.sees("You brought over", TRANSCRIPT);
  expect(project.read("b.txt")).toBe("b");
});

test("with 100 ms of delay, a chat opens in at most three round trips, and typing waits for none", async ({
  annotate,
}) => {
  const { desktop, model, host, relay, open } = await setUp({ "notes.txt": "" });
  writeSettings(desktop, { defaultMode: "edit" });
  const local = makeProject(desktop, {}, "at-home");
  const window = await open([local.root]);
  model.script(command("echo near"));
  await window.say("A local chat");
  await window.press("Fold away to read the chat");

  relay.delay(100);
  await window.click(`${SIDEBAR}/button[1]`);
  await window.press("Open a remote folder…");
  await window.fill("Host", `box:${host.folder}\uE007`);
  await window.press("Open this folder");
  await isOn(window, "box");
  model.script(call("write_file", { path: "new.txt", content: "new" }), "Written.", command("echo far"));
  await window.say("A remote chat");
  await window.finishes("Written.");
  await window.press("New chat");

  const isWhole = async () => /Written\..*1 file changed/.test(await window.text(TRANSCRIPT));
  const openIt = () => window.click(chatRow("A remote chat"));
  const inItsFolder = await relay.countRoundTrips(openIt, isWhole);

  relay.hold("toWindow");
  await window.click('//*[@aria-label="Message"]');
  await window.type("/co");
  await window.sees("/compact", '//*[@id="suggestions"]');
  await window.keys("ctrl+a");
  await window.type("Look at @not");
  await expect.poll(() => window.value("Message")).toBe("Look at @not");
  await window.sees("Looking for files");
  await expect.poll(async () => JSON.stringify(await window.invoke("draft_list"))).toContain("Look at @not");
  relay.release("toWindow");
  await window.sees("notes.txt", '//*[@id="suggestions"]');
  await window.keys("Tab");
  await window.press("Send");
  await window.press("Fold away to read the chat");
  await window.sees("In other folders A local chat at-home waiting", SIDEBAR);

  await window.click(chatRow("A local chat"));
  await window.sees("echo near", APPROVAL);
  await window.press("Fold away to read the chat");
  await window.sees("In other folders A remote chat invoicer box waiting", SIDEBAR);
  await window.click(`${SIDEBAR}/button[1]`);
  await window.photograph("remote-sidebar");
  await window.keys("Escape");

  relay.hold("toWindow");
  await openIt();
  await window.sees("Opening a folder on box", DIALOG);
  await check(window, "opening");
  await window.press("Cancel", DIALOG);
  await expect.poll(() => window.count(DIALOG)).toBe(0);
  relay.release("toWindow");
  await window.invoke("chat_list", { workspace: host.address });
  await window.invoke("host_folders", { address: host.address });
  expect((await window.invoke("app_state")).workspace.path).toBe(local.root);
  await window.sees("In other folders A remote chat invoicer box waiting", SIDEBAR);
  const fromAnother = await relay.countRoundTrips(openIt, isWhole);

  await annotate(`Round trips: ${inItsFolder} in the chat's folder, ${fromAnother} from a local one`);
  expect(inItsFolder).toBeGreaterThan(0);
  expect(Math.max(inItsFolder, fromAnother)).toBeLessThanOrEqual(3);
});

test("through a command prefix, files are sent over, a job's port opens here, and the job outlasts the link", async () => {
  const { desktop, model, host, project, open } = await setUp({ "a.txt": "served" });
  writeSettings(desktop, { defaultMode: "auto", hostCommands: { crate: host.prefix } });
  const near = makeProject(
    desktop,
    { "xdg-open": '#!/bin/sh\necho "$1" >> "$0.got"\n', "error.log": "It broke.\n" },
    "near",
  );
  chmodSync(near.path("xdg-open"), 0o755);
  desktop.env.PATH = `${near.root}:${desktop.env.PATH}`;
  const window = await open([`via://crate${host.folder}`]);
  await isOn(window, "crate");

  const icon = join(import.meta.dirname, "../../src-tauri/icons/icon.png");
  near.write("list", [near.path("error.log"), icon].map(pathToFileURL).join("\r\n"));
  desktop.start("xclip", ["-quiet", "-selection", "clipboard", "-target", "text/uri-list", near.path("list")]);
  const offered = () => desktop.run("xclip", "-out", "-selection", "clipboard", "-target", "TARGETS");
  await vi.waitFor(async () => expect(await offered()).toContain("text/uri-list"), PATIENCE);
  await window.click('//*[@aria-label="Message"]');
  await window.keys("ctrl+v");
  await expect.poll(() => window.count('//img[@alt="Attachment 1"]')).toBe(1);

  model.script(
    command("python3 -u -m http.server 7743 --bind 127.0.0.1", { background: true }),
    call("manage_job", { id: "1", action: "wait", until: "Serving HTTP" }),
    "It serves `./a.txt`.",
  );
  await window.press("Send");
  await window.finishes("It serves");
  expect(model.heard()).toMatch(/It broke\..*data:image\/png;base64,iVBOR/);
  await window.press("./a.txt", TRANSCRIPT);
  await window.sees("served", PANEL);
  expect(await window.count('//button[contains(@aria-label, "in the editor")]')).toBe(0);
  project.write("a.txt", "still served");
  await window.sees("still served", PANEL);

  await window.press("Connection to crate", SIDEBAR);
  await window.press("Disconnect");
  await window.sees("Not connected to crate.", BANNER);
  await check(window, "disconnected");
  await window.press("Connect");
  await expect.poll(() => window.count(BANNER)).toBe(0);
  project.write("a.txt", "served again");
  await window.sees("served again", PANEL);

  expect(near.has("xdg-open.got")).toBe(false);
  await window.press("Port 7743");
  await expect.poll(() => near.read("xdg-open.got")).toMatch(/^http:\/\/(localhost|127\.0\.0\.1):\d+\/\n$/);
  expect(await (await fetch(`${near.read("xdg-open.got").trim()}a.txt`)).text()).toBe("served again");
});

test("a folder that was renamed there is relinked from the same host, and its review names the host", async () => {
  const { model, host, project, open } = await setUp({ "a.txt": "a" });
  const window = await open([host.address]);
  await isOn(window, "box");
  model.script("Hello.");
  await window.say("Before the move");
  await window.finishes("Hello.");
  renameSync(project.root, `${project.root}-2`);
  await window.fill("Message", "Still there?");
  await window.press("Send");
  await window.sees("does not exist", "//main");

  await window.click(`${SIDEBAR}/button[1]`);
  await window.press("Open a remote folder…");
  await window.fill("Host", `box:${host.folder}-2\uE007`);
  await window.press("Open this folder");
  await window.press("Relink invoicer…");
  await window.press(`It is ${host.address}-2`);
  await window.click(chatRow("Before the move"));
  await window.sees("Hello.", TRANSCRIPT);
  expect(await window.text("//main")).not.toContain("does not exist");
  await window.press("Open the review");
  await window.sees("Review box", "//header[b='Review']");
  await check(window, "review");
});

test("a line that is typed in a terminal during a break arrives whole, also after a turn to a local folder", async () => {
  const { desktop, model, host, relay, project, open } = await setUp({ "notes.txt": "first\n" });
  const local = makeProject(desktop, {}, "at-home");
  const window = await open([local.root]);
  await window.click(`${SIDEBAR}/button[1]`);
  await window.press("Open a remote folder…");
  await window.fill("Host", `box:${host.folder}\uE007`);
  await window.press("Open this folder");
  await isOn(window, "box");
  model.script("Hello.");
  await window.say("About walruses");
  await window.finishes("Hello.");
  await window.press("Show or hide the terminal");
  await window.sees(`${USER.name}@`, SCREEN);
  await window.type("echo more >");
  await window.sees("echo more >", SCREEN);

  relay.cut();
  await window.sees("Reconnecting to box", BANNER);
  await window.type("> notes.txt\n");
  await window.click(`${SIDEBAR}/button[1]`);
  await window.press("at-home");
  await window.sees("The chats on box are left out", SIDEBAR);
  await check(window, "away");
  await window.keys("ctrl+k");
  await window.fill("Search chats", "walruses");
  await window.sees("No chat has these words.", SIDEBAR);
  relay.mend();
  await window.sees("About walruses", SIDEBAR);
  await expect.poll(() => project.read("notes.txt")).toBe("first\nmore\n");
  expect(local.has("notes.txt")).toBe(false);
});
