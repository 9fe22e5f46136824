/** Belay's window beside a bare one on the same web view. */

import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { test, vi } from "vitest";
import { PATIENCE, startDesktop } from "../e2e/support/desktop";
import { BELAY } from "./support/agents";
import { median, repeat, report, sessionMib } from "./support/figures";
import { startModel } from "./support/model";
import { program } from "./support/project";

const IDLE_MS = 5_000;

test("window", async () => {
  const [desktop, model] = [await startDesktop(), await startModel()];
  const [bare, folder] = [join(desktop.home, "bare-window"), join(desktop.home, "work")];
  const flags = (await desktop.run("pkg-config", "--cflags", "--libs", "webkit2gtk-4.1")).split(" ");
  execFileSync("cc", [join(import.meta.dirname, "support/bare-window.c"), "-o", bare, ...flags]);
  mkdirSync(folder);
  const windows = [
    () => desktop.start(program("belay-desktop"), [folder], BELAY.setUp(model.url).env),
    () => desktop.start(bare, [model.url]),
    // As Belay paints on a machine that has no graphics card.
    () => desktop.start(bare, [model.url], { WEBKIT_DISABLE_DMABUF_RENDERER: "1" }),
  ];

  /** A letter and Return are typed over and over from the start, until they make a request. */
  async function readyMs(open: (typeof windows)[0]) {
    let askedAt = 0;
    model.answerWith((exchange) => {
      askedAt ||= exchange.askedAt;
      return undefined;
    });
    const typist = desktop.start("xdotool", ["key", "--repeat", "2000", "--delay", "20", "x", "Return"]);
    const [start, window] = [performance.now(), open()];
    await vi.waitUntil(() => askedAt, PATIENCE);
    await typist.stop();
    await desktop.run("xdotool", "keyup", "x", "Return");
    await window.stop();
    await sleep(500);
    return askedAt - start;
  }

  async function idleMib(open: (typeof windows)[0]) {
    const window = open();
    await sleep(IDLE_MS);
    const total = sessionMib(window.child.pid);
    await window.stop();
    await sleep(500);
    return total;
  }

  const compare = async (what: string, unit: string, rounds: number, measure: typeof readyMs) => {
    const figures = await repeat(rounds, () => repeat(windows.length, (side) => measure(windows[side])));
    const [belay, usual, withoutOpenGl] = windows.map((_, side) => median(figures.map((round) => round[side])));
    report(what, belay, unit, ["a bare window", usual]);
    report(what, belay, unit, ["a bare window without OpenGL", withoutOpenGl]);
  };
  await compare("window ready for input", "ms", 7, readyMs);
  await compare("  its idle memory", "MiB", 3, idleMib);
});
