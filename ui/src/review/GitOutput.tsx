import { t } from "i18next";
import { Check, CircleAlert, X } from "lucide-react";
import { useAction } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { explainFailure } from "../locales/backend";
import { tellAgent } from "./tell";
import type { Git } from "./useGit";

/** All that git or one of its hooks said. */
export function GitOutput({ git: { said, failure, dismiss } }: { git: Git }) {
  const sending = useAction();
  const output = failure?.code === "git_failed" ? failure.message : null;
  const text = failure ? explainFailure(failure) : said;
  if (text === null) return null;
  const message = `${t("Git failed as follows. Fix the cause, but don't commit or push.")}\n\n${output}`;
  return (
    <>
      <div className={`row callout git-output ${failure ? "failure" : "done"}`} role={failure ? "alert" : "status"}>
        {failure ? <CircleAlert /> : <Check />}
        <pre className="grow scrolls" tabIndex={0}>
          {text}
        </pre>
        {output !== null && (
          <Button disabled={sending.busy} onClick={() => sending.run(() => tellAgent(message, dismiss))}>
            {t("Send to the agent")}
          </Button>
        )}
        <IconButton icon={X} label={t("Dismiss")} onClick={dismiss} />
      </div>
      <Failed failure={sending.failure} />
    </>
  );
}
