import { t } from "i18next";
import { Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { type AccountInfo, api } from "../api";
import { changePreferences, refreshApp, useApp } from "../app/store";
import { useAction, useLoad } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { dotted } from "../kit/format";
import { report } from "../kit/toast";
import { AccountForm, KeyNotice } from "./AccountForm";
import { describeKey } from "./account";
import { ModelPicker } from "./ModelPicker";
import { Setting } from "./Setting";

export function Providers() {
  const { value: accounts = [], failure, reload } = useLoad(api.accountList, []);
  const [editing, setEditing] = useState<AccountInfo | "new" | null>(null);
  const model = useApp((app) => app.state?.model ?? null);
  const fallback = useApp((app) => app.preferences?.fallbackModel ?? null);
  const done = () => {
    setEditing(null);
    reload();
    report(refreshApp());
  };
  if (editing) {
    return (
      <AccountForm
        saved={editing === "new" ? undefined : editing}
        taken={accounts.map(({ name }) => name)}
        submit={t("Save")}
        onSaved={done}
      >
        <Button onClick={() => setEditing(null)}>{t("Cancel")}</Button>
      </AccountForm>
    );
  }
  return (
    <>
      <Failed failure={failure} />
      {accounts.map((account) => (
        <AccountCard key={account.name} info={account} onEdit={() => setEditing(account)} onRemoved={done} />
      ))}
      <div>
        <Button onClick={() => setEditing("new")}>
          <Plus />
          {t("Add a provider")}
        </Button>
      </div>
      <Setting label={t("Model")} hint={t("Answers from the next turn on, in every chat.")}>
        <ModelPicker
          name={t("Model")}
          value={model}
          onChange={(choice) => report(api.modelSelect({ choice }).then(refreshApp))}
        />
      </Setting>
      <Setting label={t("Fallback model")} hint={t("Takes over a turn when the model stays overloaded.")}>
        <ModelPicker
          name={t("Fallback model")}
          value={fallback}
          onChange={(fallbackModel) => report(changePreferences({ fallbackModel }))}
        />
        {fallback && (
          <IconButton
            icon={Trash2}
            label={t("Use no fallback")}
            onClick={() => report(changePreferences({ fallbackModel: null }))}
          />
        )}
      </Setting>
    </>
  );
}

function AccountCard({ info, onEdit, onRemoved }: { info: AccountInfo; onEdit: () => void; onRemoved: () => void }) {
  const { name, account, key } = info;
  const chosen = useApp((app) =>
    [app.state?.model, app.preferences?.fallbackModel].find((model) => model?.account === name),
  );
  const [answered, setAnswered] = useState<string | null>(null);
  const [removing, setRemoving] = useState(false);
  const action = useAction();
  const test = async () => {
    setAnswered(null);
    const model = chosen?.model ?? (await api.modelList({ name }))[0]?.id;
    if (!model) throw new Error(t("{{name}} lists no model. Choose one for it below, then test again.", { name }));
    await api.accountTest({ name, model });
    setAnswered(model);
  };
  return (
    <>
      <div className="card">
        <div className="row card-row">
          <div className="grow">
            <b>{name}</b>
            <div className="dim small clip">{dotted(account.baseUrl ?? account.provider, describeKey(key))}</div>
          </div>
          <Button disabled={action.busy} onClick={() => action.run(test)}>
            {t("Test connection")}
          </Button>
          <IconButton icon={Pencil} label={t("Edit {{name}}", { name })} onClick={onEdit} />
          <IconButton icon={Trash2} label={t("Remove {{name}}", { name })} onClick={() => setRemoving(!removing)} />
        </div>
        {answered && <p className="card-row good">{t("{{answered}} answered.", { answered })}</p>}
        {removing && (
          <div className="row card-row">
            <span className="grow">{t("Its stored key goes too.")}</span>
            <Button onClick={() => action.run(() => api.accountRemove({ name }).then(onRemoved))}>{t("Remove")}</Button>
          </div>
        )}
      </div>
      <Failed failure={action.failure} />
      <KeyNotice account={info} />
    </>
  );
}
