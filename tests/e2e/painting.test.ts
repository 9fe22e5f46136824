import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { PATIENCE, startDesktop } from "./support/desktop";
import { PROGRAMS } from "./support/window";

const SWITCH = "WEBKIT_DISABLE_DMABUF_RENDERER";
const hasGpu = ["dri", "nvidiactl", "dxg", "mali0"].some((device) => existsSync(`/dev/${device}`));

test.skipIf(hasGpu).each([
  ["paints without OpenGL", {}, "1"],
  ["keeps the user's own choice", { [SWITCH]: "0" }, "0"],
])("with no graphics card, the window %s", async (_, own, expected) => {
  const desktop = await startDesktop();
  const { child } = desktop.start(join(PROGRAMS, "belay-desktop"), [], own);
  const page = await vi.waitFor(() => desktop.run("pgrep", "--pgroup", String(child.pid), "WebKitWebProces"), PATIENCE);
  expect(readFileSync(`/proc/${page}/environ`, "utf8").split("\0")).toContain(`${SWITCH}=${expected}`);
});
