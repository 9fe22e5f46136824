import { t } from "i18next";
import { type ReactNode, useEffect, useState } from "react";
import { type Account, type AccountInfo, api, type Provider, type ProviderInfo } from "../api";
import { useAction, useLoad } from "../kit/async";
import { Button } from "../kit/Button";
import { Callout, Failed } from "../kit/Callout";
import { Checkbox, Input, Select, TextArea } from "../kit/Field";
import { headersText, readAccount } from "./account";
import { EFFORTS } from "./efforts";

type Props = {
  /** The account to change. Without it the form makes one, under a name that is not `taken`. */
  saved?: AccountInfo;
  taken: string[];
  submit: string;
  onSaved: (account: AccountInfo) => void;
  /** Further buttons. */
  children?: ReactNode;
};

export function AccountForm({ saved, taken, submit, onSaved, children }: Props) {
  const providers = useLoad(api.providerList, []).value ?? [];
  const [provider, setProvider] = useState<Provider>(saved?.account.provider ?? "anthropic");
  const saving = useAction();
  const info = providers.find(({ id }) => id === provider);
  if (!info) return null;
  const account = saved?.account.provider === provider ? saved.account : { provider };

  const save = async (form: FormData) => {
    const name = saved?.name ?? (String(form.get("name")).trim() || freeName(provider, taken));
    if (!saved && taken.includes(name)) throw new Error(t("The name {{name}} is taken. Choose another.", { name }));
    onSaved(await api.accountSave({ name, account: readAccount(form, provider), key: String(form.get("key")) }));
  };
  const saveLocal = (provider: Provider) =>
    saving.run(() => api.accountSave({ name: provider, account: { provider }, key: "" }).then(onSaved));

  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        const form = new FormData(event.currentTarget);
        saving.run(() => save(form));
      }}
    >
      {!saved && (
        <LocalServers
          providers={providers.filter(({ id }) => !taken.includes(id))}
          busy={saving.busy}
          onUse={saveLocal}
        />
      )}
      <div className="fields">
        <Select
          label={t("Provider")}
          value={provider}
          onChange={(event) => setProvider(event.target.value as Provider)}
        >
          {providers.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </Select>
        {!saved && <Input label={t("Name")} name="name" placeholder={freeName(provider, taken)} />}
      </div>
      <div key={provider} className="stack">
        <Input
          label={t("API key")}
          name="key"
          type="password"
          placeholder={keyPlaceholder(info, account === saved?.account && saved.key !== "none")}
          hint={t("Stored in your system's keyring, never in a file.")}
        />
        <Connection account={account} info={info} />
        <Tuning account={account} />
      </div>
      <Failed failure={saving.failure} />
      <div className="row actions">
        {children}
        <span className="grow" />
        <Button type="submit" className="primary" disabled={saving.busy}>
          {submit}
        </Button>
      </div>
    </form>
  );
}

export function KeyNotice({ account }: { account: AccountInfo }) {
  const text = t(
    "No keyring answered, so the key of {{name}} lasts only until Belay quits. To keep it, start a keyring such as GNOME Keyring or KWallet, or set the key in the environment.",
    account,
  );
  return account.key === "session" && <Callout text={text} />;
}

function freeName(provider: Provider, taken: string[]): string {
  let name: string = provider;
  for (let number = 2; taken.includes(name); number++) name = `${provider}-${number}`;
  return name;
}

function keyPlaceholder({ needsKey, keyVariable }: ProviderInfo, hasKey: boolean): string {
  if (hasKey) return t("Leave empty to keep the key");
  return needsKey && keyVariable ? t("Paste a key, or set {{keyVariable}}", { keyVariable }) : t("Optional");
}

type LocalProps = { providers: ProviderInfo[]; busy: boolean; onUse: (provider: Provider) => void };

function LocalServers({ providers, busy, onUse }: LocalProps) {
  const { value: found = [], reload } = useLoad(api.localServers, []);
  // The user may have gone to start one.
  useEffect(() => {
    window.addEventListener("focus", reload);
    return () => window.removeEventListener("focus", reload);
  }, [reload]);
  return providers
    .filter(({ id }) => found.includes(id))
    .map(({ id, name }) => (
      <div key={id} className="row">
        <b>{name}</b>
        <span className="grow dim">{t("running on this computer")}</span>
        <Button disabled={busy} onClick={() => onUse(id)}>
          {t("Use {{name}}", { name })}
        </Button>
      </div>
    ));
}

function Connection({ account, info }: { account: Account; info: ProviderInfo }) {
  const [bedrock, vertex] = [info.id === "bedrock", info.id === "vertex"];
  const cloud = bedrock || vertex;
  const example = cloud ? t("Follows from the region") : "http://localhost:8080/v1";
  return (
    <>
      <Input
        label={t("Base URL")}
        name="baseUrl"
        defaultValue={account.baseUrl}
        required={!cloud && !info.defaultBaseUrl}
        placeholder={info.defaultBaseUrl ?? example}
      />
      {cloud && (
        <>
          <div className="fields">
            <Input label={t("Region")} name="region" defaultValue={account.region} />
            {bedrock && <Input label={t("AWS profile")} name="profile" defaultValue={account.profile} />}
            {vertex && <Input label={t("Project")} name="project" defaultValue={account.project} />}
          </div>
          <Input
            label={t("Credentials file")}
            name="credentialsFile"
            defaultValue={account.credentialsFile}
            placeholder={t("Optional")}
          />
        </>
      )}
    </>
  );
}

function Tuning({ account }: { account: Account }) {
  const efforts = new Set([...EFFORTS, account.reasoningEffort ?? "none"]);
  const whole = { type: "number", min: 1, placeholder: t("Default") };
  return (
    <details>
      <summary className="dim">{t("More settings")}</summary>
      <div className="stack">
        <div className="fields">
          <Select label={t("Reasoning effort")} name="reasoningEffort" defaultValue={account.reasoningEffort ?? ""}>
            <option value="">{t("Default")}</option>
            {[...efforts].map((effort) => (
              <option key={effort}>{effort}</option>
            ))}
          </Select>
          <Input
            label={t("Temperature")}
            name="temperature"
            {...whole}
            min={0}
            step="any"
            defaultValue={account.temperature}
          />
          <Input label={t("Output limit")} name="maxOutputTokens" {...whole} defaultValue={account.maxOutputTokens} />
        </div>
        <div className="fields">
          <Input label={t("Context size")} name="contextWindow" {...whole} defaultValue={account.contextWindow} />
          <Input
            label={t("Silence limit (s)")}
            name="idleTimeoutSeconds"
            {...whole}
            defaultValue={account.idleTimeoutSeconds}
          />
          <Input
            label={t("API version")}
            name="apiVersion"
            placeholder={t("Default")}
            defaultValue={account.apiVersion}
          />
        </div>
        <TextArea
          label={t("Headers")}
          name="headers"
          placeholder={t("Name: value")}
          defaultValue={headersText(account.headers)}
        />
        <TextArea
          label={t("Extra body")}
          name="extraBody"
          hint={t("A JSON object that is merged into each request.")}
          defaultValue={account.extraBody && JSON.stringify(account.extraBody, null, 2)}
        />
        <Checkbox name="toolsInPrompt" defaultChecked={account.toolsInPrompt}>
          {t("Describe the tools in the prompt, for a model without tool calls")}
        </Checkbox>
      </div>
    </details>
  );
}
