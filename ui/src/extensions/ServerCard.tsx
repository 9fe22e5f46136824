import { t } from "i18next";
import { RotateCw, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, type McpServer, type McpState } from "../api";
import { useAction, useInterval, useLoad } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { Checkbox } from "../kit/Field";
import { Spinner } from "../kit/Spinner";
import { Literal } from "../kit/Visible";
import { translate } from "../locales/backend";
import { useShownHost } from "../remote/store";

/** A server starts, fails and logs by itself. */
export const WATCH_MS = 1_000;

export function ServerCard({ server, onChange }: { server: McpServer; onChange: () => void }) {
  const { name, summary, state, problem, tools, signedIn, editable } = server;
  const [showsLog, setShowsLog] = useState(false);
  const [removing, setRemoving] = useState(false);
  const action = useAction();
  const isRemote = useShownHost() !== null;
  const change = (work: Promise<unknown>) => action.run(() => work.finally(onChange));
  return (
    <section className="card" aria-label={name}>
      <div className="row card-head">
        <b className="clip">{name}</b>
        {(state === "starting" || state === "signingIn") && <Spinner />}
        <span className={`grow ${{ ready: "good", failed: "bad" }[state as string] ?? "dim"}`} role="status">
          {describeState(state)}
        </span>
        {state === "needsSignIn" && !isRemote && (
          <Button disabled={action.busy} onClick={() => change(api.mcpSignIn({ server: name }))}>
            {t("Sign in")}
          </Button>
        )}
        {signedIn && <Button onClick={() => change(api.mcpSignOut({ server: name }))}>{t("Sign out")}</Button>}
        {editable && (
          <Checkbox
            aria-label={t("Use {{name}}", { name })}
            checked={state !== "disabled"}
            onChange={({ target }) => change(api.mcpSetEnabled({ server: name, enabled: target.checked }))}
          >
            <span className="fixed">{t("On")}</span>
          </Checkbox>
        )}
        {state !== "disabled" && (
          <IconButton
            icon={RotateCw}
            label={t("Restart {{name}}", { name })}
            onClick={() => change(api.mcpRestart({ server: name }))}
          />
        )}
        {editable && (
          <IconButton icon={Trash2} label={t("Remove {{name}}", { name })} onClick={() => setRemoving(true)} />
        )}
      </div>
      {removing && (
        <div className="row card-row">
          <span className="grow">{t("Its entry goes, with any keys in it.")}</span>
          <Button onClick={() => setRemoving(false)}>{t("Cancel")}</Button>
          <Button onClick={() => change(api.mcpRemove({ server: name }))}>{t("Remove")}</Button>
        </div>
      )}
      <div className="card-row stack">
        <Literal className="dim wrap" text={summary} />
        {problem && <p className="wrap">{translate(server.notice, problem)}</p>}
        {state === "needsSignIn" && isRemote && (
          <p className="dim">{t("Signing in is not possible in a remote folder.")}</p>
        )}
        {signedIn === "session" && <p className="dim">{t("There is no keyring, so this lasts until Belay quits.")}</p>}
        <Failed failure={action.failure} />
      </div>
      {tools.length > 0 && (
        <details className="card-row">
          <summary>{t("Tools ({{count}})", { count: tools.length })}</summary>
          <div className="scrolls server-tools">
            {tools.map((tool) => (
              <Checkbox
                key={tool.name}
                aria-label={tool.name}
                checked={tool.enabled}
                onChange={({ target }) => change(api.mcpSetToolEnabled({ tool: tool.name, enabled: target.checked }))}
              >
                <Literal className="clip" text={tool.name.replace(`mcp__${name}__`, "")} />
                <span className="dim clip" title={tool.description}>
                  {tool.description}
                </span>
              </Checkbox>
            ))}
          </div>
        </details>
      )}
      <details className="card-row" onToggle={({ currentTarget }) => setShowsLog(currentTarget.open)}>
        <summary>{t("Log")}</summary>
        {showsLog && <Log server={name} />}
      </details>
    </section>
  );
}

function Log({ server }: { server: string }) {
  const { value: lines, failure, reload } = useLoad(() => api.mcpLog({ server }), [server]);
  useInterval(reload, WATCH_MS);
  if (failure) return <Failed failure={failure} />;
  return (
    <pre className="scrolls wrap small server-log" tabIndex={0}>
      {lines?.length === 0 ? t("It has printed nothing.") : lines?.join("\n")}
    </pre>
  );
}

function describeState(state: McpState): string {
  return {
    disabled: t("Switched off"),
    starting: t("Starting"),
    ready: t("Ready"),
    needsSignIn: t("Needs you to sign in"),
    signingIn: t("Waiting for you in the browser"),
    failed: t("Failed"),
  }[state];
}
