import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { seriousFindings } from "./support/axe";
import { startDesktop } from "./support/desktop";
import { MODEL, startModel } from "./support/model";
import { makeProject, writeSettings } from "./support/project";
import { DIALOG, openWindow } from "./support/window";

test("the doctor's page says what works, also in Chinese and with broken settings", async () => {
  const [desktop, model] = [await startDesktop(), await startModel()];
  const project = makeProject(desktop, { "total.py": "" });
  const env = { BELAY_PROVIDER: "openai-compatible", BELAY_MODEL: MODEL, BELAY_BASE_URL: model.url };
  await desktop.startKeyring();
  writeSettings(desktop, { languageServers: { mine: { command: "no-such-server", extensions: ["py"] } } });
  const window = await openWindow(desktop, [project.root], env);
  await window.press("Settings");
  await window.press("Doctor", DIALOG);
  for (const text of ["Commands are confined", "The keyring answers", "lists its models", "`no-such-server` was not"]) {
    await window.sees(text, DIALOG);
  }
  expect(await seriousFindings(window)).toEqual([]);
  await window.photograph("doctor");

  writeFileSync(join(desktop.env.BELAY_HOME, "settings.json"), '{ "language": "zh-CN", "maxSteps": "many" }');
  await window.press("Run the checks again");
  await window.sees("Mend this first", DIALOG);
  await window.browser.refresh();
  await window.press("设置");
  await window.press("诊断", DIALOG);
  await window.sees("命令在沙箱中运行", DIALOG);
  await window.photograph("doctor-broken");
});
