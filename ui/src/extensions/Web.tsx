/** The page of Settings for what leaves this machine besides model requests: search, the browser and telemetry. */

import { t } from "i18next";
import { useState } from "react";
import { api, type SettingChange, type TelemetrySettings, type WebInfo } from "../api";
import { changeSettings, refreshApp, useApp } from "../app/store";
import { useAction, useLoad } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { draftKey } from "../kit/drafts";
import { Input, Select } from "../kit/Field";
import { forgetDrafts, useFormDraft } from "../kit/formDraft";

const DRAFT = draftKey(null, "web");

export function Web() {
  const state = useApp((app) => app.state);
  const { value, failure } = useLoad(() => Promise.all([api.webGet(), api.telemetryGet()]), [state]);
  return value ? <Form web={value[0]} telemetry={value[1]} /> : <Failed failure={failure} />;
}

function Form({ web, telemetry }: { web: WebInfo; telemetry: TelemetrySettings }) {
  const { search, browser = "" } = web.settings;
  const { values, changed, isChanged, field } = useFormDraft(DRAFT, {
    provider: search?.provider ?? "",
    url: search?.provider === "searxng" ? search.url : "",
    browser,
    endpoint: telemetry.endpoint ?? "",
  });
  const [saved, setSaved] = useState(false);
  const action = useAction();
  const save = async () => {
    const { provider, url } = values;
    const key = provider === "brave" ? values.key.trim() : "";
    if (/[^!-~]/.test(key)) throw new Error(t("The key holds a space or a character that no key has. Copy it again."));
    const changes: SettingChange[] = [];
    if ("provider" in changed || "url" in changed) {
      const search: Record<string, string> = provider === "searxng" ? { provider, url: url.trim() } : { provider };
      changes.push({ keys: ["web", "search"], value: provider === "" ? null : search });
    }
    if ("browser" in changed) changes.push({ keys: ["web", "browser"], value: values.browser.trim() || null });
    if ("endpoint" in changed) changes.push({ keys: ["telemetry", "endpoint"], value: values.endpoint.trim() || null });
    await changeSettings(...changes);
    if (key !== "") await api.webSet({ settings: (await api.webGet()).settings, key }).then(refreshApp);
    forgetDrafts(DRAFT);
    setSaved(true);
  };
  const keyHints = {
    keyring: t("A key is saved in the keyring."),
    session: t("There is no keyring, so this lasts until Belay quits."),
  };
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        action.run(save);
      }}
    >
      <Select label={t("Web search")} {...field("provider")}>
        <option value="">{t("None")}</option>
        <option value="searxng">SearXNG</option>
        <option value="brave">Brave</option>
      </Select>
      {values.provider === "searxng" && (
        <Input label={t("SearXNG address")} required placeholder="http://localhost:8888" {...field("url")} />
      )}
      {values.provider === "brave" && (
        <Input
          label={t("API key")}
          type="password"
          hint={web.key === "keyring" || web.key === "session" ? keyHints[web.key] : undefined}
          {...field("key")}
        />
      )}
      <Input
        label={t("Browser")}
        placeholder={web.foundBrowser ?? ""}
        hint={
          web.foundBrowser
            ? t("The model drives it with a throwaway profile.")
            : t("No Chrome, Chromium or Edge was found, so the model has no browser.")
        }
        {...field("browser")}
      />
      <Input
        label={t("Telemetry endpoint")}
        placeholder={t("None")}
        hint={t("Nothing is sent unless you name an OTLP collector. It gets counts and timings, never contents.")}
        {...field("endpoint")}
      />
      <Failed failure={action.failure} />
      <div className="row">
        <Button type="submit" disabled={action.busy}>
          {t("Save")}
        </Button>
        {isChanged && <Button onClick={() => forgetDrafts(DRAFT)}>{t("Drop my changes")}</Button>}
        <span className={isChanged ? "dim" : "good"} role="status">
          {isChanged ? t("Not saved yet") : saved && t("Saved")}
        </span>
      </div>
    </form>
  );
}
