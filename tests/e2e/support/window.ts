/** The real program, driven as a user drives it: by what its controls are called. */

import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { remote } from "webdriverio";
import { PATIENCE } from "./desktop";

const ROOT = resolve(import.meta.dirname, "../../..");
export const PROGRAMS = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug");
const PROGRAM = join(PROGRAMS, "belay-desktop");
const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

export const APPROVAL = '//*[@role="alertdialog"]';
export const DIALOG = '//*[@role="dialog"]';
export const PANEL = "//aside";
export const SIDEBAR = "//nav";
export const TRANSCRIPT = '//*[@role="log"]';

export async function openWindow(desktop, args = [], env = {}) {
  const port = await freePort();
  const driver = desktop.start("WebKitWebDriver", [`--port=${port}`], { ...env, TAURI_WEBVIEW_AUTOMATION: "true" });
  driver.child.stdout.resume();
  await vi.waitFor(() => fetch(`http://127.0.0.1:${port}/status`), PATIENCE);
  const browser = await remote({
    hostname: "127.0.0.1",
    port,
    logLevel: "silent",
    connectionRetryCount: 0,
    connectionRetryTimeout: PATIENCE.timeout,
    capabilities: { "webkitgtk:browserOptions": { binary: PROGRAM, args }, "wdio:enforceWebDriverClassic": true },
  });

  // The page redraws at any time, so finding and acting are retried together.
  const act = (xpath, action) =>
    vi.waitFor(async () => {
      const [found] = await browser.findElements("xpath", xpath);
      if (!found) throw new Error(`Nothing matches ${xpath}`);
      return action(found[ELEMENT]);
    }, PATIENCE);

  const window = {
    browser,
    text: (within = "//body") =>
      browser.execute(
        // biome-ignore lint/performance/useDomNodeTextContent: only what is rendered counts
        (xpath) => document.evaluate(xpath, document, null, 9).singleNodeValue?.innerText.replace(/\s+/g, " ") ?? "",
        within,
      ),
    sees: (text, within) => expect.poll(() => window.text(within)).toContain(text),
    loses: (text, within) => expect.poll(() => window.text(within)).not.toContain(text),
    count: async (xpath) => (await browser.findElements("xpath", xpath)).length,
    click: (xpath) =>
      act(xpath, async (id) => {
        await browser.execute(watchForClick, { [ELEMENT]: id });
        await browser.elementClick(id);
        if (!(await browser.executeAsync(clickLanded))) throw new Error(`The click missed ${xpath}`);
      }),
    /** Waits until a control of that name is enabled. */
    press: (name, within = "") => window.click(control(name, within)),
    fill: (label, text) =>
      act(`//*[@aria-label="${label}"][not(@readonly)]`, (id) => browser.elementSendKeys(id, text)),
    /** Waits until an approval takes answers. */
    armed: () => act(control("Deny"), () => {}),
    /** Types over what a field holds. */
    async retype(label, text) {
      await window.click(`//*[@aria-label="${label}"]`);
      await window.keys("ctrl+a", "BackSpace");
      await expect.poll(() => window.value(label)).toBe("");
      await window.fill(label, text);
    },
    value: (label) => act(`//*[@aria-label="${label}"]`, (id) => browser.getElementProperty(id, "value")),
    async keys(...keys) {
      await desktop.run("xdotool", "windowactivate", "--sync", await desktop.findWindow("Belay"));
      await desktop.run("xdotool", "key", ...keys);
    },

    /** Real keys, which go wherever the focus is. */
    async type(text) {
      await desktop.run("xdotool", "windowactivate", "--sync", await desktop.findWindow("Belay"));
      await desktop.run("xdotool", "type", "--delay", "25", text);
    },
    /** Two real clicks on one spot, whatever the first one puts there. */
    async doubleClick(name, within = "") {
      const centre = (element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return [x + width / 2, y + height / 2, innerHeight];
      };
      const [x, y, height] = await act(control(name, within), (id) => browser.execute(centre, { [ELEMENT]: id }));
      const id = await desktop.findWindow("Belay");
      const menu = Number(/x(\d+)$/.exec(await desktop.run("xdotool", "getwindowgeometry", id))[1]) - height;
      const spot = [x, y + menu].map((value) => String(Math.round(value)));
      await desktop.run(
        "xdotool",
        "mousemove",
        "--window",
        id,
        ...spot,
        "click",
        "--repeat",
        "2",
        "--delay",
        "200",
        "1",
      );
    },
    focused: () => browser.execute(() => document.activeElement.ariaLabel ?? document.activeElement.textContent),

    async say(text) {
      await window.fill("Message", text);
      await act(control("Send"), () => window.fill("Message", "\uE007"));
      await expect.poll(() => window.value("Message")).toBe("");
    },

    /** Waits for a reply, and then for the end of its turn. */
    async finishes(reply) {
      await window.sees(reply, TRANSCRIPT);
      await expect.poll(() => window.count(`${TRANSCRIPT}[@aria-busy="false"]`)).toBe(1);
    },

    /** Starts a Tauri command in the page. The function that it gives waits for its value, or `{ failure }`. */
    async begin(command, args = {}) {
      const slot = `outcome${Math.random()}`;
      await browser.execute(
        (slot, command, args) => {
          globalThis.__TAURI_INTERNALS__
            .invoke(command, JSON.parse(args))
            .catch((failure) => ({ failure }))
            .then((outcome) => {
              globalThis[slot] = JSON.stringify({ outcome });
            });
        },
        slot,
        command,
        JSON.stringify(args),
      );
      const read = () => browser.execute((slot) => globalThis[slot], slot);
      return async () => JSON.parse(await vi.waitUntil(read, { ...PATIENCE, timeout: 120_000 })).outcome;
    },
    invoke: async (command, args) => (await window.begin(command, args))(),

    async photograph(name) {
      const folder = join(ROOT, "tests/output/screenshots");
      mkdirSync(folder, { recursive: true });
      await browser.saveScreenshot(join(folder, `${name}.png`));
    },

    /** As a crash would: with no chance to save anything. */
    kill: () => driver.stop("SIGKILL"),
  };

  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail" && driver.child.signalCode === null) {
      await window.photograph(`failed-${task.name.replace(/\W+/g, "-")}`).catch(console.error);
    }
    await window.kill();
  });
  await act("//main", () => {});
  return window;
}

/** Runs in the page. WebDriver aims first and clicks later, so it misses a control that moves in between. */
function watchForClick(element) {
  globalThis.landed = new Promise((resolve) => {
    const hit = element.matches('[aria-haspopup="menu"]') ? "pointerdown" : "click";
    element.addEventListener(hit, () => resolve(true), { once: true });
    if (element.matches("option")) resolve(true);
  });
}

function clickLanded(done) {
  globalThis.landed.then(done);
  setTimeout(done, 3_000, false);
}

function control(name, within = "") {
  const kinds = 'self::button or self::option or self::summary or @role="menuitem" or @type="checkbox"';
  // A menu's item can have a hint under its name.
  const named = `@aria-label="${name}" or normalize-space()="${name}" or self::*[@role="menuitem"]/*/*[1]="${name}"`;
  return `${within}//*[${kinds}][${named}][not(@disabled)]`;
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
