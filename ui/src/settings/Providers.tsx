import { t } from "i18next";
import { Plus, Trash2 } from "lucide-react";
import { api } from "../api";
import { refreshApp, setPreference, useApp } from "../app/store";
import { useLoad } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { draftKey, useDraft } from "../kit/drafts";
import { report } from "../kit/toast";
import { AccountCard } from "./AccountCard";
import { AccountForm } from "./AccountForm";
import { forgetForm } from "./accountDraft";
import { Catalogue } from "./Catalogue";
import { ModelEffort } from "./ModelEffort";
import { ModelPicker } from "./ModelPicker";
import { Setting } from "./Setting";

export function Providers() {
  const state = useApp((app) => app.state);
  const { value: accounts = [], failure, reload } = useLoad(api.accountList, [state]);
  // An account's name, or a blank for a new one. The form stays open until it is saved or cancelled.
  const [editing, setEditing] = useDraft(draftKey(null, "account"));
  const saved = accounts.find(({ name }) => name === editing);
  const fallback = useApp((app) => app.preferences?.fallbackModel ?? null);
  const model = state?.tour ? null : (state?.model ?? null);
  const done = () => {
    setEditing("");
    reload();
    report(refreshApp());
  };
  const cancel = () => {
    forgetForm(saved?.name);
    setEditing("");
  };
  if (saved || editing === " ") {
    return (
      <AccountForm saved={saved} taken={accounts.map(({ name }) => name)} submit={t("Save")} onSaved={done}>
        <Button onClick={cancel}>{t("Cancel")}</Button>
      </AccountForm>
    );
  }
  return (
    <>
      <Failed failure={failure} />
      {accounts.map((account) => (
        <AccountCard key={account.name} info={account} onEdit={() => setEditing(account.name)} onRemoved={done} />
      ))}
      <div>
        <Button onClick={() => setEditing(" ")}>
          <Plus />
          {t("Add a provider")}
        </Button>
      </div>
      <Setting
        label={t("Model")}
        hint={
          state?.tour
            ? t("The tour uses none.")
            : state?.modelIsForThisRun
              ? t("Set by BELAY_PROVIDER or BELAY_MODEL for this run. Choosing one here saves it.")
              : t("Answers from the next turn on, in every chat.")
        }
      >
        <ModelPicker
          name={t("Model")}
          value={model}
          onChange={(choice) => report(api.modelSelect({ choice }).then(refreshApp))}
        />
      </Setting>
      {model && (
        <ModelEffort
          choice={model}
          account={accounts.find(({ name }) => name === model.account)?.account}
          onChanged={reload}
        />
      )}
      <Setting label={t("Fallback model")} hint={t("Takes over a turn when the model stays overloaded.")}>
        <ModelPicker
          name={t("Fallback model")}
          value={fallback}
          onChange={(fallbackModel) => report(setPreference("fallbackModel", fallbackModel))}
        />
        {fallback && (
          <IconButton
            icon={Trash2}
            label={t("Use no fallback")}
            onClick={() => report(setPreference("fallbackModel", null))}
          />
        )}
      </Setting>
      <Catalogue />
    </>
  );
}
