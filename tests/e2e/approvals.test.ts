import { expect, test } from "vitest";
import { call, command } from "./support/model";
import { startChat } from "./support/project";
import { APPROVAL, DIALOG, PANEL, TRANSCRIPT } from "./support/window";

/** A sleep that only this test run starts, so that its process can be looked for. */
const SLEEP = `sleep 600.${process.pid}`;
const sleeps = (desktop) =>
  desktop.run("sh", "-c", `grep -lsax '600[.]${process.pid}' -z /proc/[0-9]*/cmdline; true`).then(Boolean);

test("after Always allow there is no dialog, until the rule is removed", async () => {
  const { window, model, project } = await startChat({ "gen.py": "open('runs', 'a').write('x')\n" });
  model.script(command("python3 gen.py"), command("python3 gen.py"), "Ran twice.");
  await window.say("Generate");
  await window.click(`${APPROVAL}//button[contains(., "Always allow")][contains(., "python3 gen.py")][not(@disabled)]`);
  await window.press("In this workspace");
  await window.finishes("Ran twice.");
  expect(project.read("runs")).toBe("xx");

  await window.press("Settings");
  await window.press("Permissions");
  await window.press("Remove python3 gen.py");
  await window.sees("None yet", DIALOG);
  await window.press("Close");
  model.script(command("python3 gen.py"));
  await window.say("Again");
  await window.sees("python3 gen.py", APPROVAL);
  await window.press("Stop the turn");
  await window.finishes("Stopped.");
  expect(project.read("runs")).toBe("xx");
});

test("a denial's reason reaches the model, and cancels the rest of the reply", async () => {
  const { window, model, project } = await startChat();
  model.script([command("touch a"), call("write_file", { path: "b", content: "" })], "Understood.");
  await window.say("Make files");
  await window.armed();
  await window.fill("What to do instead", "use the makefile\uE007");
  await window.finishes("Understood.");
  await window.sees("Write b · cancelled", TRANSCRIPT);
  expect(model.heard()).toContain("use the makefile");
  expect([project.has("a"), project.has("b")]).toEqual([false, false]);
});

test("once edits are allowed in a chat, the next one does not ask", async () => {
  const { window, model, project } = await startChat();
  model.script(...["a", "b/c"].map((path) => call("write_file", { path, content: "new" })), "Wrote both.");
  await window.say("Write");
  await window.press("Allow edits in this chat");
  await window.finishes("Wrote both.");
  expect([project.read("a"), project.read("b/c")]).toEqual(["new", "new"]);
});

test("Stop ends a running command, keeps its output, and the chat goes on", async () => {
  const { window, model, desktop } = await startChat();
  model.script(command(`echo $((6 * 7)) so far; ${SLEEP}`, { timeout_seconds: 600 }), "Going on.");
  await window.say("Build");
  await window.sees("stopped after 600 s", APPROVAL);
  await window.press("Run once");
  await window.sees("42 so far", TRANSCRIPT);
  await expect.poll(() => sleeps(desktop)).toBe(true);
  await window.press("Stop");
  await window.finishes("Stopped.");
  await expect.poll(() => sleeps(desktop)).toBe(false);
  await window.press("Continue");
  await window.finishes("Going on.");
  expect(model.heard()).toContain("42 so far");
});

test("a job shows in the Commands panel, and stops from there", async () => {
  const { window, model, desktop } = await startChat({}, { defaultMode: "full" });
  model.script(command(`echo port $((8000 + 80)); ${SLEEP}`, { background: true }), "It is up.");
  await window.say("Serve");
  await window.finishes("It is up.");
  await window.press("Show job");
  await window.sees("port 8080", PANEL);
  await window.press("Stop job");
  await window.sees("stopped", PANEL);
  await expect.poll(() => sleeps(desktop)).toBe(false);
});

test("the keyboard alone sends, denies and approves, and the composer gets the focus back", async () => {
  const { window, model, project } = await startChat();
  const focused = () => window.browser.execute(() => document.activeElement.ariaLabel);
  const armed = (text) =>
    expect.poll(() => window.count(`${APPROVAL}[contains(., "${text}")]//button[.="Deny"][not(@disabled)]`)).toBe(1);
  model.script(command("touch denied"), command("touch approved"), "Both answered.");
  await expect.poll(focused).toBe("Message");
  await window.keys("g", "o", "Return");
  await armed("touch denied");
  await window.keys("Escape");
  await armed("touch approved");
  await window.keys("ctrl+Return");
  await window.finishes("Both answered.");
  expect([project.has("denied"), project.has("approved")]).toEqual([false, true]);
  await expect.poll(focused).toBe("Message");
});
