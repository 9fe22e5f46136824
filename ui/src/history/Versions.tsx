import { t } from "i18next";
import { useCallback, useState } from "react";
import { api, type FileVersion } from "../api";
import { refreshChanges } from "../changes/store";
import { useAction, useLoad } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { dotted, fileSize, moment } from "../kit/format";
import { ListBox, stepOnKey } from "../kit/ListBox";
import { Spinner } from "../kit/Spinner";
import { Visible } from "../kit/Visible";
import { VersionDiff } from "./VersionDiff";

const LIST = "history-versions";

export function Versions({ path }: { path: string }) {
  const { value: versions, failure, reload } = useLoad(() => api.historyList({ path }), [path]);
  const [chosen, setChosen] = useState(0);
  const [restored, setRestored] = useState<FileVersion | null>(null);
  const action = useAction();
  const takeFocus = useCallback((list: HTMLDivElement | null) => list?.focus(), []);
  if (failure) return <Failed failure={failure} />;
  if (!versions) return <Spinner />;
  const version = versions[chosen];
  if (!version) return <p className="empty">{t("Belay holds no version of this file.")}</p>;

  const choose = (at: number) => {
    setChosen(at);
    setRestored(null);
  };
  const restore = async () => {
    await api.historyRestore({ path, version: version.version }).finally(refreshChanges);
    setRestored(version);
    setChosen(0);
    reload();
    // The button is about to be disabled, and would drop the focus.
    document.getElementById(LIST)?.focus();
  };
  return (
    <>
      <div className="grow versions">
        <ListBox
          id={LIST}
          ref={takeFocus}
          aria-label={t("Versions")}
          aria-activedescendant={`${LIST}-${chosen}`}
          items={versions}
          chosen={chosen}
          onChoose={choose}
          onKeyDown={(event) => stepOnKey(event, chosen, versions.length, choose)}
        >
          {(each) => <VersionLabel version={each} />}
        </ListBox>
        <VersionDiff
          version={version}
          older={versions[chosen + 1]}
          startsAt={versions.some((each) => each.current) ? "older" : "present"}
        />
      </div>
      <Failed failure={action.failure} />
      <div className="row actions">
        <span className={restored ? "grow good" : "grow dim small"} role="status">
          {restored
            ? t("Restored the version of {{time}}.", { time: moment(restored.at) })
            : t("Restoring replaces the whole file. What it holds now stays in this history.")}
        </span>
        <Button className="primary" disabled={version.current || action.busy} onClick={() => action.run(restore)}>
          {t("Restore this version")}
        </Button>
      </div>
    </>
  );
}

function VersionLabel({ version }: { version: FileVersion }) {
  const { at, size, command, chatTitle, current } = version;
  const chat = chatTitle !== null && t("in “{{title}}”", { title: chatTitle });
  return (
    <div className="grow" title={dotted(command, chat) || undefined}>
      <div className="row">
        <b className="grow clip">{describeOrigin(version)}</b>
        {current && <span className="tag">{t("current")}</span>}
      </div>
      {command !== null && (
        <div className="mono clip">
          <Visible text={command} />
        </div>
      )}
      {chat && <div className="dim small clip">{chat}</div>}
      <div className="dim small clip">{dotted(moment(at), fileSize(size))}</div>
    </div>
  );
}

function describeOrigin({ origin }: FileVersion): string {
  return {
    you: t("You"),
    edit: t("The agent's edit"),
    command: t("A command"),
    uncertain: t("You or a command"),
    undo: t("An undo"),
    redo: t("A redo"),
    restore: t("A restore"),
    merge: t("Brought over"),
    worktree: t("A removed worktree"),
  }[origin];
}
