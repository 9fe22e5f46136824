import { t } from "i18next";
import { Minus, Plus } from "lucide-react";
import { api, type Language, type Preferences, type Theme } from "../api";
import { useLayout, zoomBy } from "../app/layout";
import { setPreference } from "../app/store";
import { Button, IconButton } from "../kit/Button";
import { Choice } from "../kit/Menu";
import { report } from "../kit/toast";
import { Setting } from "./Setting";

const THEMES: Theme[] = ["system", "light", "dark"];
const LANGUAGES: Language[] = ["system", "en", "zh-CN"];

type Editor = Preferences["editor"];

const EDITOR_NAMES: Record<Exclude<Editor, "system">, string> = {
  vscode: "Visual Studio Code",
  cursor: "Cursor",
  windsurf: "Windsurf",
  vscodium: "VSCodium",
  zed: "Zed",
  sublime: "Sublime Text",
  idea: "IntelliJ IDEA",
  pycharm: "PyCharm",
  webstorm: "WebStorm",
};
const EDITORS = ["system", ...Object.keys(EDITOR_NAMES)] as Editor[];

export function Appearance({ preferences: { theme, language, editor, sound } }: { preferences: Preferences }) {
  const zoom = useLayout((layout) => layout.zoom);
  const labels = { system: t("As the system"), light: t("Light"), dark: t("Dark"), en: "English", "zh-CN": "简体中文" };
  const describe = (value: Theme | Language) => ({ label: labels[value] });
  return (
    <>
      <Setting label={t("Theme")}>
        <Choice<Theme>
          name={t("Theme")}
          value={theme}
          values={THEMES}
          describe={describe}
          onChange={(to) => report(setPreference("theme", to))}
        />
      </Setting>
      <Setting label={t("Language")}>
        <Choice<Language>
          name={t("Language")}
          value={language}
          values={LANGUAGES}
          describe={describe}
          onChange={(to) => report(setPreference("language", to))}
        />
      </Setting>
      <Setting label={t("Zoom")}>
        <IconButton icon={Minus} label={t("Zoom out")} data-repeats onClick={() => zoomBy(-1)} />
        {Math.round(zoom * 100)}%
        <IconButton icon={Plus} label={t("Zoom in")} data-repeats onClick={() => zoomBy(1)} />
      </Setting>
      <Setting label={t("Editor")} hint={t("Its command-line launcher must be installed.")}>
        <Choice<Editor>
          name={t("Editor")}
          value={editor}
          values={EDITORS}
          describe={(value) => ({ label: value === "system" ? labels.system : EDITOR_NAMES[value] })}
          onChange={(to) => report(setPreference("editor", to))}
        />
      </Setting>
      <Setting label={t("Sound")} hint={t("A short tone when a turn ends or waits for you.")}>
        <input
          type="checkbox"
          aria-label={t("Sound")}
          checked={sound}
          onChange={({ target }) => report(setPreference("sound", target.checked))}
        />
      </Setting>
      <Setting label="settings.json" hint={t("It has more settings. Your comments in it stay.")}>
        <Button onClick={() => report(api.settingsOpen())}>{t("Open the file")}</Button>
      </Setting>
      <Setting label={t("Logs")} hint={t("They hold no keys and no file contents.")}>
        <Button onClick={() => report(api.logsOpen())}>{t("Open the logs")}</Button>
      </Setting>
    </>
  );
}
