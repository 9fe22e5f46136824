import { t } from "i18next";
import { Trash2 } from "lucide-react";
import { api, type Preferences } from "../api";
import { changePreferences } from "../app/store";
import { describeRule, describeScope } from "../approval/wording";
import { useChat } from "../chat/store";
import { describeMode, MODES } from "../composer/modes";
import { useLoad } from "../kit/async";
import { IconButton } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { Choice } from "../kit/Menu";
import { report } from "../kit/toast";
import { Literal } from "../kit/Visible";
import { Setting } from "./Setting";

export function Permissions({ preferences }: { preferences: Preferences }) {
  const chatId = useChat((chat) => chat.id);
  const rules = useLoad(() => api.ruleList({ chatId }), [chatId]);
  const verbs = { allow: t("Allow"), ask: t("Ask"), deny: t("Deny") };
  const readOnly = t("Run commands that only read");
  return (
    <>
      <Setting label={t("Mode of a new chat")} hint={describeMode(preferences.defaultMode).hint}>
        <Choice
          name={t("Mode of a new chat")}
          value={preferences.defaultMode}
          values={MODES}
          describe={describeMode}
          onChange={(defaultMode) => report(changePreferences({ defaultMode }))}
        />
      </Setting>
      <Setting label={readOnly} hint={t("Such as ls and git diff: in the sandbox, without asking.")}>
        <input
          type="checkbox"
          aria-label={readOnly}
          checked={preferences.allowReadOnlyCommands}
          onChange={(event) => report(changePreferences({ allowReadOnlyCommands: event.target.checked }))}
        />
      </Setting>
      <h3>{t("Rules")}</h3>
      <Failed failure={rules.failure} />
      {rules.value?.length === 0 ? (
        <p className="dim">{t("None yet. “Always allow” in an approval saves one.")}</p>
      ) : (
        <div className="card">
          {rules.value?.map((saved) => {
            const { kind, text } = describeRule(saved.rule);
            return (
              <div key={JSON.stringify(saved)} className="row card-row">
                <span className="grow wrap">
                  <b>{verbs[saved.list]}</b> <span className="dim">{kind}</span> <Literal text={text} />
                </span>
                <span className="tag">{describeScope(saved.scope)}</span>
                <IconButton
                  icon={Trash2}
                  label={t("Remove {{name}}", { name: text })}
                  onClick={() => report(api.ruleRemove({ chatId, rule: saved }).then(rules.reload))}
                />
              </div>
            );
          })}
        </div>
      )}
    </>
  );
}
