import { t } from "i18next";
import type { Preferences } from "../api";
import { changePreferences } from "../app/store";
import { SpaceUsed } from "../changes/Journal";
import { report } from "../kit/toast";
import { MAX_WHOLE, Setting } from "./Setting";
import { UndoLimits } from "./UndoLimits";

type Key = "maxSteps" | "spendingLimitUsd";

export function Limits({ preferences }: { preferences: Preferences }) {
  const limit = (key: Key, label: string, hint: string) => (
    <Setting label={label} hint={hint}>
      <input
        className="input"
        type="number"
        aria-label={label}
        max={MAX_WHOLE}
        {...(key === "spendingLimitUsd"
          ? { min: 0.01, step: "any", placeholder: t("None") }
          : { min: 1, required: true })}
        defaultValue={preferences[key] ?? ""}
        // Saved as it is typed: closing the dialog with Esc would skip a blur.
        onChange={({ target }) =>
          target.checkValidity() &&
          report(changePreferences({ [key]: target.value === "" ? null : Number(target.value) }))
        }
      />
    </Setting>
  );
  return (
    <>
      {limit("maxSteps", t("Steps in a turn"), t("The turn pauses there, and you can continue it."))}
      {limit(
        "spendingLimitUsd",
        t("Spending in a turn ($)"),
        t("The turn pauses there. It needs a model with a known price."),
      )}
      <UndoLimits preferences={preferences} />
      <SpaceUsed />
    </>
  );
}
