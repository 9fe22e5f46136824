import { t } from "i18next";
import { type FormEvent, useState } from "react";
import { api, type BudgetPreview, type Preferences } from "../api";
import { changePreferences } from "../app/store";
import { useAction } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { fileSize, moment } from "../kit/format";
import { Modal } from "../kit/Modal";
import { MAX_WHOLE, Setting } from "./Setting";

type Lowering = { megabytes: number; loss: BudgetPreview };

/** A number that is half typed is a small one, and a small limit costs copies. So these wait for Apply. */
export function UndoLimits({ preferences }: { preferences: Preferences }) {
  const [lowering, setLowering] = useState<Lowering | null>(null);
  const applyBudget = async (megabytes: number) => {
    const loss = megabytes < preferences.undoBudgetMb ? await api.undoBudgetPreview({ megabytes }) : null;
    if (loss && loss.versions > 0) setLowering({ megabytes, loss });
    else await changePreferences({ undoBudgetMb: megabytes });
  };
  return (
    <>
      <AppliedNumber
        label={t("Largest file to keep for undo (MB)")}
        hint={t("A larger file is copied only when a command names it.")}
        saved={preferences.undoFileLimitMb}
        onApply={(undoFileLimitMb) => changePreferences({ undoFileLimitMb })}
      />
      <AppliedNumber
        label={t("Space for undo (MB)")}
        hint={t("Beyond it, the oldest changes are forgotten.")}
        saved={preferences.undoBudgetMb}
        onApply={applyBudget}
      />
      {lowering && <LoweringQuestion {...lowering} onClose={() => setLowering(null)} />}
    </>
  );
}

type NumberProps = { label: string; hint: string; saved: number; onApply: (value: number) => Promise<void> };

function AppliedNumber({ label, hint, saved, onApply }: NumberProps) {
  const [typed, setTyped] = useState<string | null>(null);
  const action = useAction();
  const isChanged = typed !== null && typed !== String(saved);
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (isChanged) action.run(() => onApply(Number(typed)).then(() => setTyped(null)));
  };
  return (
    <form onSubmit={submit}>
      <Setting label={label} hint={hint}>
        <input
          className="input"
          type="number"
          aria-label={label}
          min={1}
          max={MAX_WHOLE}
          required
          value={typed ?? saved}
          onChange={(event) => setTyped(event.target.value)}
        />
      </Setting>
      {isChanged && (
        <div className="row">
          <span className="grow" />
          <span className="dim small">{t("{{saved, number}} MB holds until you apply this.", { saved })}</span>
          <Button type="submit" className="primary" disabled={action.busy}>
            {t("Apply")}
          </Button>
        </div>
      )}
      <Failed failure={action.failure} />
    </form>
  );
}

function LoweringQuestion({ megabytes, loss, onClose }: Lowering & { onClose: () => void }) {
  const action = useAction();
  const lower = () => action.run(() => changePreferences({ undoBudgetMb: megabytes }).then(onClose));
  return (
    <Modal title={t("Lower the space for undo to {{megabytes, number}} MB?", { megabytes })} onClose={onClose}>
      <p>
        {t("{{count}} versions of files ({{size}}) would go for good, counting all workspaces.", {
          count: loss.versions,
          size: fileSize(loss.bytes),
        })}
      </p>
      {loss.until !== null && (
        <p>{t("Changes up to {{time}} could no longer be undone or restored.", { time: moment(loss.until) })}</p>
      )}
      <Failed failure={action.failure} />
      <div className="row actions">
        <Button keys="Esc" onClick={onClose}>
          {t("Cancel")}
        </Button>
        <span className="grow" />
        <Button className="primary" disabled={action.busy} onClick={lower}>
          {t("Lower it")}
        </Button>
      </div>
    </Modal>
  );
}
