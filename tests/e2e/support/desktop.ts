/** A private desktop: its own home, display, bus and keyring. It inherits no key, proxy or socket. */

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished, vi } from "vitest";

export const PATIENCE = { timeout: 60_000, interval: 100 };

export async function startDesktop() {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "belay-e2e-")));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    LANG: "C.UTF-8",
    XDG_RUNTIME_DIR: join(home, ".run"),
    BELAY_HOME: join(home, ".belay-home"),
    NO_AT_BRIDGE: "1",
    // Whatever listens on Ollama's and LM Studio's ports is not the test's.
    BELAY_NO_LOCAL_SEARCH: "1",
  };
  mkdirSync(env.XDG_RUNTIME_DIR, { mode: 0o700 });
  const stops = [];
  let log = "";

  /** Starts a program that lasts until `stop`, or the end of the test. */
  function start(program, args, more = {}) {
    const child = spawn(program, args, { env: { ...env, ...more }, cwd: home, detached: true });
    child.stderr.on("data", (text) => {
      log = `${log}${text}`.slice(-8_000);
    });
    const ended = once(child, "exit");
    const stop = async (signal = "SIGKILL") => {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, signal);
      await ended;
    };
    stops.unshift(stop);
    const firstLine = () =>
      Promise.race([
        once(child.stdout, "data").then(([text]) => String(text).trim()),
        ended.then(() => Promise.reject(new Error(`${program} ended early:\n${log}`))),
      ]);
    return { child, stop, firstLine };
  }

  const run = async (program, ...args) =>
    (await promisify(execFile)(program, args, { env, timeout: PATIENCE.timeout })).stdout.trim();

  /** The search fails whenever some other window closes under it, so it is repeated. */
  const findWindow = (title) =>
    vi.waitFor(() => run("xdotool", "search", "--onlyvisible", "--name", `^${title}$`), PATIENCE);

  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") console.error(log);
    // The display and the bus remove their sockets on TERM.
    for (const stop of stops) await stop("SIGTERM");
    // A process that is ending may write one more file. Unlike `rmSync`, this lists a folder again when it retries.
    await rm(home, { recursive: true, force: true, maxRetries: 20 });
  });

  env.DISPLAY = `:${await start("Xvfb", ["-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"]).firstLine()}`;
  const config = `--config-file=${join(import.meta.dirname, "session-bus.conf")}`;
  env.DBUS_SESSION_BUS_ADDRESS = await start("dbus-daemon", [config, "--nofork", "--print-address"]).firstLine();
  env.DBUS_SYSTEM_BUS_ADDRESS = env.DBUS_SESSION_BUS_ADDRESS;
  await start("openbox", ["--startup", "echo ready"]).firstLine();

  return {
    home,
    env,
    start,
    run,
    findWindow,

    async startKeyring() {
      start("gnome-keyring-daemon", ["--foreground", "--unlock", "--components=secrets"]).child.stdin.end("password");
      const ask = [
        "--session",
        "--print-reply",
        "--dest=org.freedesktop.secrets",
        "/org/freedesktop/secrets/aliases/default",
      ];
      await vi.waitFor(
        () =>
          run(
            "dbus-send",
            ...ask,
            "org.freedesktop.DBus.Properties.Get",
            "string:org.freedesktop.Secret.Collection",
            "string:Locked",
          ),
        PATIENCE,
      );
    },

    /** Answers GTK's folder dialog. It drops keys while it loads, so this repeats until the dialog has gone. */
    async chooseFolder(path) {
      const find = () => run("xdotool", "search", "--onlyvisible", "--name", "^Select Folder$");
      const dialog = await vi.waitFor(find, PATIENCE);
      const gone = () =>
        find().then(
          () => Promise.reject(new Error("The folder dialog is still open")),
          () => {},
        );
      await vi.waitFor(
        async () => {
          await run(
            "xdotool",
            "windowactivate",
            "--sync",
            dialog,
            "key",
            "--delay",
            "300",
            "alt+Home",
            "ctrl+l",
            "ctrl+a",
          ).catch(gone);
          if (
            await gone().then(
              () => true,
              () => false,
            )
          )
            return;
          await run("xdotool", "type", "--delay", "40", `${path}/`);
          await run("xdotool", "key", "--delay", "300", "Delete", "Return");
          await vi.waitFor(gone, { ...PATIENCE, timeout: 10_000 });
        },
        { ...PATIENCE, timeout: 120_000 },
      );
    },
  };
}
