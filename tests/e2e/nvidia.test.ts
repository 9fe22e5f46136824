import { expect, test, vi } from "vitest";
import { startDesktop } from "./support/desktop";
import { command, MODEL, startModel } from "./support/model";
import { makeProject, writeSettings } from "./support/project";
import { openWindow } from "./support/window";

/** Shows a program a machine whose screen hangs on NVIDIA's own driver. */
const WITH_NVIDIA = `mount -t tmpfs none /sys/class && mkdir -p /sys/class/drm/card0/device && cd /sys/class/drm/card0/device &&
  echo 0x10de > vendor && echo 1 > boot_vga && ln -s drivers/nvidia driver && cd && exec "$@"`;

test.each([
  ["X11", {}, "WEBKIT_DISABLE_DMABUF_RENDERER=1\n", ""],
  [
    "the user's own choice",
    { WEBKIT_DISABLE_DMABUF_RENDERER: "0" },
    ...Array(2).fill("WEBKIT_DISABLE_DMABUF_RENDERER=0\n"),
  ],
])("with NVIDIA's driver and %s, commands get only the user's variables", async (_, own, inPage, inCommand) => {
  const [desktop, model] = [await startDesktop(), await startModel()];
  const project = makeProject(desktop, {});
  const env = { BELAY_PROVIDER: "openai-compatible", BELAY_MODEL: MODEL, BELAY_BASE_URL: model.url };
  writeSettings(desktop, { defaultMode: "auto" });
  const prefix = ["--map-root-user", "--mount", "sh", "-c", WITH_NVIDIA, "sh"];
  const start = vi.fn((program, args, more) => desktop.start("unshare", [...prefix, program, ...args], more));
  const window = await openWindow({ ...desktop, start }, [project.root], { ...env, ...own });
  model.script(command("env | grep WEBKIT_DISABLE > seen"), "Done.");
  await window.say("Go.");
  await window.finishes("Done.");
  expect(project.read("seen")).toBe(inCommand);

  const driver = start.mock.results[0].value;
  const page = await desktop.run("pgrep", "--pgroup", String(driver.child.pid), "WebKitWebProces");
  const seen = await desktop.run("grep", "--null-data", "--text", "WEBKIT_DISABLE", `/proc/${page}/environ`);
  expect(seen.replace("\0", "\n")).toBe(inPage);
});
