import "./settings.css";
import { t } from "i18next";
import { Tabs } from "radix-ui";
import type { ReactNode } from "react";
import type { Theme } from "../api";
import { changePreferences, openSettings, type SettingsTab, useApp } from "../app/store";
import { Failed } from "../kit/Callout";
import { Choice } from "../kit/Menu";
import { Modal } from "../kit/Modal";
import { report } from "../kit/toast";
import { Directories } from "./Directories";
import { Limits } from "./Limits";
import { Permissions } from "./Permissions";
import { Providers } from "./Providers";
import { Setting } from "./Setting";

const THEMES: Theme[] = ["system", "light", "dark"];

export function Settings() {
  const shown = useApp((app) => app.settings);
  const preferences = useApp((app) => app.preferences);
  const problem = useApp((app) => app.state?.problem ?? undefined);
  if (shown === null) return null;
  const pages: [SettingsTab, string, ReactNode][] = preferences
    ? [
        ["providers", t("Providers"), <Providers key="providers" />],
        ["permissions", t("Permissions"), <Permissions key="permissions" preferences={preferences} />],
        ["directories", t("Directories"), <Directories key="directories" />],
        ["limits", t("Limits"), <Limits key="limits" preferences={preferences} />],
        ["appearance", t("Appearance"), <Appearance key="appearance" theme={preferences.theme} />],
      ]
    : [];
  return (
    <Modal title={t("Settings")} className="wide" onClose={() => openSettings(null)}>
      <Failed failure={problem} />
      <Tabs.Root
        className="settings"
        orientation="vertical"
        value={shown}
        onValueChange={(tab) => openSettings(tab as SettingsTab)}
      >
        <Tabs.List className="settings-tabs">
          {pages.map(([id, title]) => (
            <Tabs.Trigger key={id} value={id} className="item">
              {title}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {pages.map(([id, , page]) => (
          <Tabs.Content key={id} value={id} className="grow scrolls" tabIndex={-1}>
            <div className="stack settings-page">{page}</div>
          </Tabs.Content>
        ))}
      </Tabs.Root>
    </Modal>
  );
}

function Appearance({ theme }: { theme: Theme }) {
  const labels = { system: t("As the system"), light: t("Light"), dark: t("Dark") };
  return (
    <Setting label={t("Theme")}>
      <Choice
        name={t("Theme")}
        value={theme}
        values={THEMES}
        describe={(each) => ({ label: labels[each] })}
        onChange={(to) => report(changePreferences({ theme: to }))}
      />
    </Setting>
  );
}
