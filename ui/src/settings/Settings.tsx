import "./settings.css";
import { t } from "i18next";
import { Tabs } from "radix-ui";
import type { ReactNode } from "react";
import { openSettings, type SettingsTab, useApp } from "../app/store";
import { Extensions } from "../extensions/Extensions";
import { Found } from "../extensions/Found";
import { Servers } from "../extensions/Servers";
import { Web } from "../extensions/Web";
import { Button } from "../kit/Button";
import { Modal } from "../kit/Modal";
import { Appearance } from "./Appearance";
import { Directories } from "./Directories";
import { Doctor } from "./Doctor";
import { Limits } from "./Limits";
import { Permissions } from "./Permissions";
import { Problem } from "./Problem";
import { Providers } from "./Providers";
import { Shortcuts } from "./Shortcuts";

export function Settings() {
  const shown = useApp((app) => app.settings);
  const preferences = useApp((app) => app.preferences);
  if (shown === null) return null;
  const pages: [SettingsTab, string, ReactNode][] = preferences
    ? [
        ["providers", t("Providers"), <Providers key="providers" />],
        ["permissions", t("Permissions"), <Permissions key="permissions" preferences={preferences} />],
        ["directories", t("Directories"), <Directories key="directories" />],
        ["servers", t("MCP servers"), <Servers key="servers" />],
        ["extensions", t("Extensions"), <Extensions key="extensions" />],
        ["found", t("What was found"), <Found key="found" />],
        ["web", t("Web"), <Web key="web" />],
        ["limits", t("Limits"), <Limits key="limits" preferences={preferences} />],
        ["appearance", t("Appearance"), <Appearance key="appearance" preferences={preferences} />],
        ["shortcuts", t("Shortcuts"), <Shortcuts key="shortcuts" />],
        ["doctor", t("Doctor"), <Doctor key="doctor" />],
      ]
    : [];
  return (
    <Modal title={t("Settings")} className="wide" onClose={() => openSettings(null)}>
      <Problem />
      {pages.length === 0 && <WithoutPages showsDoctor={shown === "doctor"} />}
      <Tabs.Root
        hidden={pages.length === 0}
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
          <Tabs.Content key={id} value={id} className="grow scrolls">
            <div className="stack settings-page">{page}</div>
          </Tabs.Content>
        ))}
      </Tabs.Root>
    </Modal>
  );
}

/** While the settings file has a mistake. The doctor needs no settings. */
function WithoutPages({ showsDoctor }: { showsDoctor: boolean }) {
  if (showsDoctor) {
    return (
      <div className="scrolls doctor-alone">
        <div className="stack settings-page">
          <Doctor />
        </div>
      </div>
    );
  }
  return (
    <div className="row">
      <p className="grow dim">{t("The pages of Settings come back once the file is correct.")}</p>
      <Button onClick={() => openSettings("doctor")}>{t("Doctor")}</Button>
    </div>
  );
}
