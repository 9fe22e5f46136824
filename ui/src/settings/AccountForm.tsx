import { t } from "i18next";
import { type ReactNode, useEffect } from "react";
import { type Account, type AccountInfo, api, type Provider, type ProviderInfo } from "../api";
import { useAction, useLoad } from "../kit/async";
import { Button } from "../kit/Button";
import { Callout, Failed } from "../kit/Callout";
import { Checkbox, Input, Select, TextArea } from "../kit/Field";
import type { FormDraft } from "../kit/formDraft";
import { type AccountField, readAccount } from "./account";
import { forgetForm, useAccountDraft } from "./accountDraft";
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
  const { provider, setProvider, name: typedName, setName, base, form } = useAccountDraft(saved);
  const saving = useAction();
  const info = providers.find(({ id }) => id === provider);
  if (!info) return null;

  const save = async () => {
    const name = saved?.name ?? (typedName.trim() || freeName(provider, taken));
    if (!saved && taken.includes(name)) throw new Error(t("The name {{name}} is taken. Choose another.", { name }));
    const account = readAccount(base, form.changed);
    const stored = await api.accountSave({ name, account, key: form.values.key, shown: saved?.account });
    forgetForm(saved?.name);
    onSaved(stored);
  };
  const saveLocal = (provider: Provider) =>
    saving.run(() => api.accountSave({ name: provider, account: { provider }, key: "" }).then(onSaved));

  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        saving.run(save);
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
        <Select label={t("Provider")} value={provider} onChange={(event) => setProvider(event.target.value)}>
          {providers.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </Select>
        {!saved && (
          <Input
            label={t("Name")}
            placeholder={freeName(provider, taken)}
            value={typedName}
            onChange={(event) => setName(event.target.value)}
          />
        )}
      </div>
      <div key={provider} className="stack">
        <Input
          label={t("API key")}
          data-home
          {...form.field("key")}
          type="password"
          placeholder={keyPlaceholder(info, base === saved?.account && saved.key !== "none")}
          hint={t("Stored in your system's keyring, never in a file.")}
        />
        <Connection form={form} info={info} />
        <Tuning form={form} account={base} />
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

function Connection({ form, info }: { form: FormDraft<AccountField>; info: ProviderInfo }) {
  const [bedrock, vertex] = [info.id === "bedrock", info.id === "vertex"];
  const cloud = bedrock || vertex;
  const address = info.id === "azure" ? "https://NAME.openai.azure.com" : "http://localhost:8080/v1";
  const example = cloud ? t("Follows from the region") : address;
  return (
    <>
      <Input
        label={t("Base URL")}
        {...form.field("baseUrl")}
        required={!cloud && !info.defaultBaseUrl}
        placeholder={info.defaultBaseUrl ?? example}
      />
      {cloud && (
        <>
          <div className="fields">
            <Input label={t("Region")} {...form.field("region")} />
            {bedrock && <Input label={t("AWS profile")} {...form.field("profile")} />}
            {vertex && <Input label={t("Project")} {...form.field("project")} />}
          </div>
          <Input label={t("Credentials file")} {...form.field("credentialsFile")} placeholder={t("Optional")} />
        </>
      )}
    </>
  );
}

function Tuning({ form, account }: { form: FormDraft<AccountField>; account: Account }) {
  const hasVersion = ["anthropic", "vertex"].includes(account.provider);
  const efforts = new Set([...EFFORTS, form.values.reasoningEffort || "none"]);
  const whole = { type: "number", min: 1, placeholder: t("Default") };
  return (
    <details>
      <summary className="dim">{t("More settings")}</summary>
      <div className="stack">
        <div className="fields">
          {account.reasoningEffort && (
            <Select label={t("Effort of its other models")} {...form.field("reasoningEffort")}>
              <option value="">{t("Default")}</option>
              {[...efforts].map((effort) => (
                <option key={effort}>{effort}</option>
              ))}
            </Select>
          )}
          <Input label={t("Temperature")} {...form.field("temperature")} {...whole} min={0} step="any" />
          <Input label={t("Output limit")} {...form.field("maxOutputTokens")} {...whole} />
        </div>
        <div className="fields">
          <Input label={t("Context size")} {...form.field("contextWindow")} {...whole} />
          <Input label={t("Silence limit (s)")} {...form.field("idleTimeoutSeconds")} {...whole} />
          {hasVersion && <Input label={t("API version")} {...form.field("apiVersion")} placeholder={t("Default")} />}
        </div>
        <TextArea label={t("Headers")} {...form.field("headers")} placeholder={t("Name: value")} />
        <TextArea
          label={t("Extra body")}
          {...form.field("extraBody")}
          hint={t("A JSON object that is merged into each request.")}
        />
        <Checkbox
          checked={form.values.toolsInPrompt !== ""}
          onChange={({ target }) => form.set("toolsInPrompt", target.checked ? "on" : "")}
        >
          {t("Describe the tools in the prompt, for a model without tool calls")}
        </Checkbox>
      </div>
    </details>
  );
}
