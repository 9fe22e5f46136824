import { t } from "i18next";
import type { Mode } from "../api";
import type { Option } from "../kit/Menu";

export const MODES: Mode[] = ["plan", "ask", "edit", "auto", "full"];

export function describeMode(mode: Mode): Option {
  return {
    plan: { label: t("Plan"), hint: t("Reads and proposes. Changes nothing.") },
    ask: { label: t("Ask first"), hint: t("Edits and commands wait for you.") },
    edit: { label: t("Edit freely"), hint: t("Edits apply. Commands wait for you.") },
    auto: { label: t("Auto"), hint: t("Edits apply, and sandboxed commands run.") },
    full: { label: t("Full access"), hint: t("Nothing asks, and there is no sandbox.") },
  }[mode];
}
