import { t } from "i18next";
import { Pencil, Trash2 } from "lucide-react";
import { useCallback, useState } from "react";
import { type AccountInfo, api } from "../api";
import { useApp } from "../app/store";
import { useAction, useInterval } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { dotted } from "../kit/format";
import { Spinner } from "../kit/Spinner";
import { KeyNotice } from "./AccountForm";
import { describeKey } from "./account";

const TEST_LIMIT_SECONDS = 30;

type Props = { info: AccountInfo; onEdit: () => void; onRemoved: () => void };

export function AccountCard({ info, onEdit, onRemoved }: Props) {
  const { name, account, key } = info;
  const chosen = useApp((app) =>
    [app.state?.model, app.preferences?.fallbackModel].find((model) => model?.account === name),
  );
  const [answered, setAnswered] = useState<string | null>(null);
  const [removing, setRemoving] = useState(false);
  const [testing, removal] = [useAction(), useAction()];
  const ask = async () => {
    if (!chosen) return api.accountTestAny({ name });
    await api.accountTest({ name, model: chosen.model });
    return chosen.model;
  };
  const test = async () => {
    setAnswered(null);
    setAnswered(await Promise.race([ask(), giveUp(name)]));
  };
  return (
    <>
      <div className="card">
        <div className="row card-row">
          <div className="grow">
            <b>{name}</b>
            <div className="dim small clip">{dotted(account.baseUrl ?? account.provider, describeKey(key))}</div>
          </div>
          <Button disabled={testing.busy} onClick={() => testing.run(test)}>
            {t("Test connection")}
          </Button>
          <IconButton icon={Pencil} label={t("Edit {{name}}", { name })} onClick={onEdit} />
          <IconButton icon={Trash2} label={t("Remove {{name}}", { name })} onClick={() => setRemoving(!removing)} />
        </div>
        {testing.busy && <Waiting />}
        {answered && <p className="card-row good">{t("{{answered}} answered.", { answered })}</p>}
        {removing && (
          <div className="row card-row">
            <span className="grow">{t("Its stored key goes too.")}</span>
            <Button onClick={() => removal.run(() => api.accountRemove({ name }).then(onRemoved))}>
              {t("Remove")}
            </Button>
          </div>
        )}
      </div>
      <Failed failure={removal.failure ?? testing.failure} />
      <KeyNotice account={info} />
    </>
  );
}

function Waiting() {
  const [seconds, setSeconds] = useState(0);
  useInterval(
    useCallback(() => setSeconds((before) => before + 1), []),
    1_000,
  );
  return (
    <p className="row card-row dim">
      <Spinner />
      {t("Waiting for an answer: {{seconds}} of {{limit}} s", { seconds, limit: TEST_LIMIT_SECONDS })}
    </p>
  );
}

/** The limit is for listing the models and asking one, together. */
async function giveUp(name: string): Promise<never> {
  await new Promise((resolve) => setTimeout(resolve, TEST_LIMIT_SECONDS * 1_000));
  const advice = t("Check the base URL. If the server is still loading the model, test again later.");
  throw new Error(`${t("{{name}} gave no answer.", { name })} ${advice}`);
}
