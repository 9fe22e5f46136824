import { t } from "i18next";
import { api, type Preferences } from "../api";
import { setPreference } from "../app/store";
import { describeRule, describeScope } from "../approval/wording";
import { describeMode, MODES } from "../composer/modes";
import { Failed } from "../kit/Callout";
import { Choice } from "../kit/Menu";
import { report } from "../kit/toast";
import { Literal } from "../kit/Visible";
import { Origin, useInForce } from "./inForce";
import { Setting } from "./Setting";

export function Permissions({ preferences }: { preferences: Preferences }) {
  const { chatId, value: inForce, failure, reload } = useInForce();
  const sources = inForce?.readOnlyCommands.filter((source) => source !== "everywhere").map(describeScope) ?? [];
  const verbs = { allow: t("Allow"), ask: t("Ask"), deny: t("Deny") };
  const readOnly = t("Run commands that only read");
  const rehearse = t("Rehearse commands");
  return (
    <>
      <Setting label={t("Mode of a new chat")} hint={describeMode(preferences.defaultMode).hint}>
        <Choice
          name={t("Mode of a new chat")}
          value={preferences.defaultMode}
          values={MODES}
          describe={describeMode}
          onChange={(defaultMode) => report(setPreference("defaultMode", defaultMode))}
        />
      </Setting>
      <Setting label={readOnly} hint={t("Such as ls and git diff: in the sandbox, without asking.")}>
        {sources.length > 0 && (
          <span className="warning shrinks">{t("On here anyway: {{sources, list}}", { sources })}</span>
        )}
        <input
          type="checkbox"
          aria-label={readOnly}
          checked={preferences.allowReadOnlyCommands}
          onChange={(event) => report(setPreference("allowReadOnlyCommands", event.target.checked))}
        />
      </Setting>
      <Setting label={rehearse} hint={t("Each command that asks is first tried on a view of the files. Linux only.")}>
        <input
          type="checkbox"
          aria-label={rehearse}
          checked={preferences.rehearseCommands}
          onChange={(event) => report(setPreference("rehearseCommands", event.target.checked))}
        />
      </Setting>
      <h3>{t("Rules")}</h3>
      <Failed failure={failure} />
      {inForce?.rules.length === 0 ? (
        <p className="dim">{t("None yet. “Always allow” in an approval saves one.")}</p>
      ) : (
        <div className="card">
          {inForce?.rules.map(({ source, list, rule }) => {
            const { kind, text } = describeRule(rule);
            const remove = () =>
              source !== "folder" &&
              report(api.ruleRemove({ chatId, rule: { scope: source, list, rule } }).then(reload));
            return (
              <div key={JSON.stringify([source, list, rule])} className="row card-row">
                <span className="grow wrap">
                  <b>{verbs[list]}</b> <span className="dim">{kind}</span> <Literal text={text} />
                </span>
                <Origin source={source} name={text} onRemove={remove} />
              </div>
            );
          })}
        </div>
      )}
    </>
  );
}
