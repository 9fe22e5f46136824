import { t } from "i18next";
import type { FormEvent } from "react";
import { create } from "zustand";
import { api, asFailure, type CommandOutput, type Failure } from "../api";
import { useApp } from "../app/store";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { draftKey, useDraft } from "../kit/drafts";
import { Spinner } from "../kit/Spinner";
import { Literal } from "../kit/Visible";
import { describeEnding } from "./ending";
import { Output } from "./Output";

type Run = { command: string; result?: CommandOutput; failure?: Failure };

/** Each workspace's last run. It goes on while the panel is closed. */
const useRuns = create<Record<string, Run>>(() => ({}));

export function TypedCommand() {
  const workspace = useApp((app) => app.state?.workspace?.path ?? "");
  const run = useRuns((runs) => runs[workspace]);
  const [command, setCommand] = useDraft(draftKey(workspace, "command"));
  const busy = run !== undefined && !run.result && !run.failure;
  const submit = (event: FormEvent) => {
    event.preventDefault();
    const show = (more: Partial<Run>) => useRuns.setState({ [workspace]: { command, ...more } });
    show({});
    api.execCommand({ command }).then(
      (result) => show({ result }),
      (thrown) => show({ failure: asFailure(thrown) }),
    );
  };
  return (
    <div className="stack typed-command scrolls">
      <form className="row" onSubmit={submit}>
        <input
          className="input mono"
          aria-label={t("Command")}
          placeholder={t("A command, up to 30 s")}
          spellCheck={false}
          autoCapitalize="off"
          value={command}
          onChange={(event) => setCommand(event.target.value)}
        />
        <Button type="submit" disabled={busy || command.trim() === ""}>
          {t("Run")}
        </Button>
      </form>
      {run && (
        <div className="card">
          <div className="row card-head">
            <Literal className="grow wrap" text={run.command} />
            {busy && <Spinner />}
            {run.result && (
              <span className="dim fixed">{describeEnding({ type: "exited", code: run.result.exitCode })}</span>
            )}
          </div>
          {run.result && <Output text={run.result.output + (run.result.error ?? "") || t("No output")} />}
        </div>
      )}
      <Failed failure={run?.failure} />
    </div>
  );
}
