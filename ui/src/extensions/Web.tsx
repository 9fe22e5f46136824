/** The page of Settings for what leaves this machine besides model requests: search, the browser and telemetry. */

import { t } from "i18next";
import { useState } from "react";
import { api, type SearchBackEnd, type TelemetrySettings, type WebInfo } from "../api";
import { useAction, useLoad } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { Input, Select } from "../kit/Field";

export function Web() {
  const { value, failure, reload } = useLoad(() => Promise.all([api.webGet(), api.telemetryGet()]), []);
  return value ? <Form web={value[0]} telemetry={value[1]} onSaved={reload} /> : <Failed failure={failure} />;
}

function Form({ web, telemetry, onSaved }: { web: WebInfo; telemetry: TelemetrySettings; onSaved: () => void }) {
  const { search, browser = "" } = web.settings;
  const [draft, setDraft] = useState({
    provider: search?.provider ?? "",
    url: search?.provider === "searxng" ? search.url : "",
    key: "",
    browser,
    endpoint: telemetry.endpoint ?? "",
  });
  const [saved, setSaved] = useState(false);
  const action = useAction();
  const field = (name: keyof typeof draft) => ({
    value: draft[name],
    onChange: ({ target }: { target: { value: string } }) => {
      setDraft({ ...draft, [name]: target.value });
      setSaved(false);
    },
  });
  const save = async () => {
    const backEnds: Record<string, SearchBackEnd> = {
      searxng: { provider: "searxng", url: draft.url.trim() },
      brave: search?.provider === "brave" ? search : { provider: "brave" },
    };
    const given = (text: string) => text.trim() || undefined;
    await api.webSet({
      settings: { search: backEnds[draft.provider], browser: given(draft.browser) },
      key: given(draft.key),
    });
    await api.telemetrySet({ settings: { endpoint: given(draft.endpoint) } });
    setDraft((now) => ({ ...now, key: "" }));
    setSaved(true);
    onSaved();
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
      {draft.provider === "searxng" && (
        <Input label={t("SearXNG address")} required placeholder="http://localhost:8888" {...field("url")} />
      )}
      {draft.provider === "brave" && (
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
        <span className="good" role="status">
          {saved && t("Saved")}
        </span>
      </div>
    </form>
  );
}
