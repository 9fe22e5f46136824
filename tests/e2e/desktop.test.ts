import { once } from "node:events";
import { join, resolve } from "node:path";
import { expect, test, vi } from "vitest";
import { PATIENCE, startDesktop } from "./support/desktop";
import { command, pause } from "./support/model";
import { makeProject, startChat } from "./support/project";
import { APPROVAL, DIALOG, openWindow, SIDEBAR } from "./support/window";

const PROGRAM = resolve(import.meta.dirname, "../..", process.env.CARGO_TARGET_DIR ?? "target", "debug/belay-desktop");
const FIND = ["search", "--onlyvisible", "--name", "^Belay$"];

const windows = (desktop) =>
  desktop.run("xdotool", ...FIND).then(
    (ids) => ids.split("\n").length,
    () => 0,
  );

async function listenForNotifications(desktop) {
  let heard = "";
  const monitor = desktop.start("dbus-monitor", ["interface=org.freedesktop.Notifications"]);
  monitor.child.stdout.on("data", (text) => {
    heard += text;
  });
  await monitor.firstLine();
  return () => heard;
}

test("a second start opens its folder in the first window, where the other folder's chat goes on", async () => {
  const { window, model, desktop } = await startChat();
  const [asking, ending] = [pause(), pause()];
  model.script(["Soon.", asking.held, command("touch made")], [ending.held, "All done."]);
  const heard = await listenForNotifications(desktop);
  await window.say("Go far");
  await window.sees("Soon.");

  makeProject(desktop, {}, "other");
  expect(await once(desktop.start(PROGRAM, ["code/other"]).child, "exit")).toEqual([0, null]);
  await window.sees("What should change in other?");
  await window.sees("In other folders Go far invoicer", SIDEBAR);
  await expect.poll(() => window.count('//nav//*[@aria-label="running"]')).toBe(1);
  asking.release();
  await window.sees("Go far invoicer waiting", SIDEBAR);
  await window.photograph("other-folders");
  await window.click('//nav//button[contains(., "Go far")]');
  await window.sees("touch made", APPROVAL);
  await window.press("Run once");
  await window.press("New chat", SIDEBAR);

  // A window of another home comes to the front.
  desktop.start(PROGRAM, [], { BELAY_HOME: join(desktop.home, "second") });
  await expect.poll(() => windows(desktop)).toBe(2);
  await expect.poll(() => window.browser.execute(() => document.hasFocus())).toBe(false);
  ending.release();
  await expect.poll(heard).toMatch(/"Go far"\s+string "Belay has finished."/);
  expect(heard()).not.toContain("waiting for your answer");
  const unread = () => window.count('//nav//*[@aria-label="unread"]');
  await expect.poll(unread).toBe(1);
  await window.press("Go far", SIDEBAR);
  await expect.poll(unread).toBe(0);
});

test("a signal quits the window in good order, so its turn is stopped and not cut off", async () => {
  const { window: first, model, desktop, open } = await startChat();
  model.script(["Working.", pause().held]);
  await first.say("Go");
  await first.sees("Working.");
  const pid = await desktop.run("xdotool", "getwindowpid", await desktop.findWindow("Belay"));
  process.kill(Number(pid), "SIGTERM");
  await expect.poll(() => desktop.run("ps", "-o", "stat=", pid).catch(() => "Z")).toMatch(/^Z/);
  const window = await open();
  const [chat] = await window.invoke("chat_list");
  const { events } = await window.invoke("chat_open", { chatId: chat.id });
  expect(events.findLast((event) => event.type === "finished").reason).toBe("stopped");
});

test("the native menu works, and quitting in mid-turn asks first", async () => {
  const { window: first, model, desktop, open } = await startChat();
  model.script(["Working.", pause().held]);
  await first.say("Go");
  await first.sees("Working.");
  await first.keys("--delay", "500", "F10", "Down", "Return");
  await first.sees("What should change in invoicer?");
  await first.keys("ctrl+q");
  await first.sees("Quit in the middle of a turn?", DIALOG);
  await first.photograph("quit");
  await first.press("Keep working");
  await first.loses("Quit in the middle");
  await first.keys("alt+F4");
  await first.sees("Quit in the middle of a turn?", DIALOG);
  // WebDriver would wait for the page that this click ends.
  await first.browser.execute(() => setTimeout(() => document.querySelector(".dialog .primary").click(), 500));
  await expect.poll(() => windows(desktop)).toBe(0);
  await expect
    .poll(() =>
      desktop.run("dbus-send", "--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames"),
    )
    .not.toContain("belay");
  const window = await open();
  await window.press("Go", SIDEBAR);
  await window.finishes("Stopped.");
});

test("an approval notifies while another window is in front, and quitting asks while a job runs", async () => {
  const { window, model, desktop } = await startChat();
  const { held, release } = pause();
  model.script([held, command("sleep 600", { background: true })], "It runs.");
  const heard = await listenForNotifications(desktop);
  await window.say("Serve");
  const other = desktop.start(PROGRAM, [], { BELAY_HOME: join(desktop.home, "second") });
  await expect.poll(() => window.browser.execute(() => document.hasFocus())).toBe(false);
  release();
  await expect.poll(heard).toMatch(/"Serve"\s+string "Belay is waiting for your answer."/);
  await other.stop();
  await window.press("Run once");
  await window.finishes("It runs.");
  await window.keys("ctrl+q");
  await window.sees("Quit while programs run?", DIALOG);
});

test("the window starts without a session bus, and keeps its size", async () => {
  const desktop = await startDesktop();
  const env = { DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(desktop.home, "no-bus")}` };
  const size = async () => (await desktop.run("xdotool", ...FIND, "getwindowgeometry")).split("Geometry: ")[1];
  const { child } = desktop.start(PROGRAM, [], env);
  const ended = once(child, "exit");
  await expect.poll(size).toMatch(/^1280x/);
  await desktop.run("xdotool", "windowsize", "--sync", await desktop.findWindow("Belay"), "1000", "700");
  // The shortcut comes with the menu, once the page has loaded.
  await vi.waitUntil(
    async () => {
      await desktop.run("xdotool", ...FIND, "windowactivate").catch(() => {});
      await desktop.run("xdotool", "key", "ctrl+q");
      return child.exitCode !== null;
    },
    { ...PATIENCE, interval: 1_000 },
  );
  expect(await ended).toEqual([0, null]);
  await (await openWindow(desktop, [], env)).sees("Pick a folder");
  await expect.poll(size).toBe("1000x700");
});
