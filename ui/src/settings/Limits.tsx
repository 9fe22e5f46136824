import { t } from "i18next";
import type { Preferences } from "../api";
import { setPreference } from "../app/store";
import { SpaceUsed } from "../changes/Journal";
import { NumberSetting } from "./NumberSetting";
import { UndoLimits } from "./UndoLimits";

export function Limits({ preferences }: { preferences: Preferences }) {
  return (
    <>
      <NumberSetting
        name="maxSteps"
        label={t("Steps in a turn")}
        hint={t("The turn pauses there, and you can continue it.")}
        saved={preferences.maxSteps}
        onCommit={(steps) => setPreference("maxSteps", steps)}
      />
      <NumberSetting
        name="spendingLimitUsd"
        label={t("Spending in a turn ($)")}
        hint={t("The turn pauses there. It needs a model with a known price.")}
        saved={preferences.spendingLimitUsd}
        takesFractions
        onCommit={(usd) => setPreference("spendingLimitUsd", usd)}
      />
      <UndoLimits preferences={preferences} />
      <SpaceUsed />
    </>
  );
}
