import { t } from "i18next";
import { ChevronDown } from "lucide-react";
import { type Account, api, type ModelChoice } from "../api";
import { report } from "../kit/toast";
import { EFFORTS } from "./efforts";
import { Setting } from "./Setting";

type Props = { choice: ModelChoice; account: Account | undefined; onChanged: () => void };

export function ModelEffort({ choice, account, onChanged }: Props) {
  const fallback = account?.reasoningEffort;
  return (
    <Setting label={t("Reasoning effort")} hint={t("For {{model}}. Each model keeps its own.", choice)}>
      <span className="select">
        <select
          className="input"
          aria-label={t("Reasoning effort")}
          value={account?.efforts?.[choice.model] ?? ""}
          onChange={({ target }) =>
            report(api.modelSetEffort({ choice, effort: target.value || null }).then(onChanged))
          }
        >
          <option value="">{fallback ? `${t("Default")} (${fallback})` : t("Default")}</option>
          {EFFORTS.map((effort) => (
            <option key={effort}>{effort}</option>
          ))}
        </select>
        <ChevronDown />
      </span>
    </Setting>
  );
}
