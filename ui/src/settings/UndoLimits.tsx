import { t } from "i18next";
import { useState } from "react";
import { api, type BudgetPreview, type Preferences } from "../api";
import { setPreference } from "../app/store";
import { useAction } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { fileSize, moment } from "../kit/format";
import { Modal } from "../kit/Modal";
import { NumberSetting } from "./NumberSetting";

/** The engine's own. It is saved as a number, so that what was previewed is what holds. */
const USUAL_BUDGET_MB = 2_000;

type Lowering = { megabytes: number; loss: BudgetPreview };

export function UndoLimits({ preferences }: { preferences: Preferences }) {
  const [lowering, setLowering] = useState<Lowering | null>(null);
  const applyBudget = async (megabytes: number) => {
    const loss = await api.undoBudgetPreview({ megabytes });
    if (loss.versions > 0) setLowering({ megabytes, loss });
    else await setPreference("undoBudgetMb", megabytes);
  };
  return (
    <>
      <NumberSetting
        name="undoFileLimitMb"
        label={t("Largest file to keep for undo (MB)")}
        hint={t("A larger file is copied only when a command names it.")}
        saved={preferences.undoFileLimitMb}
        unit="MB"
        waitsForApply
        onCommit={(megabytes) => setPreference("undoFileLimitMb", megabytes)}
      />
      <NumberSetting
        name="undoBudgetMb"
        label={t("Space for undo (MB)")}
        hint={t("Beyond it, the oldest changes are forgotten.")}
        saved={preferences.undoBudgetMb}
        unit="MB"
        waitsForApply
        onCommit={(megabytes) => applyBudget(megabytes ?? USUAL_BUDGET_MB)}
      />
      {lowering && <LoweringQuestion {...lowering} onClose={() => setLowering(null)} />}
    </>
  );
}

function LoweringQuestion({ megabytes, loss, onClose }: Lowering & { onClose: () => void }) {
  const action = useAction();
  const lower = () => action.run(() => setPreference("undoBudgetMb", megabytes).then(onClose));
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
