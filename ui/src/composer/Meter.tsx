import { t } from "i18next";
import { useChat } from "../chat/store";
import { describeCost, describeTokens } from "../chat/usage";
import { dotted } from "../kit/format";

/** How full the model's window is, and what the whole chat has cost. */
export function Meter() {
  const usage = useChat((chat) => chat.view.usage);
  const fill = useChat((chat) => chat.view.contextFill);
  if (usage.replies === 0) return null;
  const percent = fill === null ? null : `${Math.min(100, Math.round(fill * 100))}%`;
  const title = dotted(
    percent && t("The context is {{percent}} full", { percent }),
    t("This chat: {{tokens}}", { tokens: describeTokens(usage) }),
  );
  return (
    <span className="row dim" title={title}>
      {percent && (
        <span className="meter">
          <span style={{ width: percent }} />
        </span>
      )}
      <span className="clip">{dotted(percent, describeCost(usage))}</span>
    </span>
  );
}
