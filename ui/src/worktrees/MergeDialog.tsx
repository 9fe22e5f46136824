import { t } from "i18next";
import { useState } from "react";
import { api, type Choices, type Clash, type Merge, type MergedFile } from "../api";
import { refreshChats } from "../app/store";
import { NO_CHOICES } from "../changes/choices";
import { whileWriting } from "../changes/store";
import { useWrite } from "../changes/useWrite";
import { Writing } from "../changes/Writing";
import { openChat, send } from "../chat/store";
import { useLoad } from "../kit/async";
import { Button } from "../kit/Button";
import { Callout, Failed } from "../kit/Callout";
import { Choice } from "../kit/Menu";
import { Modal } from "../kit/Modal";
import { Spinner } from "../kit/Spinner";
import { IncomingFiles } from "./IncomingFiles";
import { closeWorktreeDialog } from "./store";

type Side = "none" | "leave" | "overwrite";

const OVERWRITABLE: (Clash | null)[] = ["sameLines", "bothChanged", "deletedHere", "deletedThere", "unsettled"];

export function MergeDialog({ chatId }: { chatId: string }) {
  const [choices, setChoices] = useState<Choices>(NO_CHOICES);
  const load = async () => ({ choices, merge: await api.mergePreview({ chatId, choices }) });
  const { value, failure, reload } = useLoad(load, [chatId, choices]);
  const action = useWrite(chatId, closeWorktreeDialog);
  const merge = value?.merge;
  const isReady = value?.choices === choices && !action.busy;
  const count = merge ? merge.files.filter((file) => !file.left).length + merge.unlisted : 0;
  const unsettled = merge?.files.filter((file) => !file.left && !file.overwrites).map((file) => file.clash) ?? [];

  const bringOver = async () => {
    // It fails if a file has changed meanwhile, and the list then shows what is new.
    const merging = api.mergeApply({ chatId, choices, version: merge?.version });
    const { failures } = await whileWriting(chatId, merging).finally(reload);
    await refreshChats();
    if (failures[0]) throw { ...failures[0], message: failures.map(({ message }) => message).join("\n") };
    closeWorktreeDialog();
  };
  const handOver = async () => {
    if (unsettled.includes("sameLines")) await api.mergeMarkConflicts({ chatId, choices }).finally(reload);
    await openChat(chatId);
    await send(t("Settle the conflicts with my own changes."), { chatId });
    closeWorktreeDialog();
  };
  return (
    <Modal title={t("Bring these changes over to your folder?")} className="wide" onClose={action.cancel}>
      {!merge && !failure && <Spinner />}
      {merge && <Notes merge={merge} />}
      {merge && merge.files.length > 0 && (
        <IncomingFiles
          merge={merge}
          choice={(file) => <SideChoice file={file} choices={choices} onChange={setChoices} />}
        />
      )}
      <Writing chatId={chatId} />
      <Failed failure={failure ?? action.failure} />
      <div className="row actions">
        <Button keys="Esc" onClick={action.cancel}>
          {t("Cancel")}
        </Button>
        <span className="grow" />
        {(unsettled.includes("sameLines") || unsettled.includes("unsettled")) && (
          <Button disabled={!isReady} onClick={() => action.run(handOver)}>
            {t("Let the agent settle them")}
          </Button>
        )}
        <Button
          className="primary"
          disabled={!isReady || count === 0 || merge?.conflicts !== 0}
          onClick={() => action.run(bringOver)}
        >
          {t("Bring over {{count}} files", { count })}
        </Button>
      </div>
    </Modal>
  );
}

function Notes({ merge: { files, conflicts, keepsUncommitted, notBrought } }: { merge: Merge }) {
  return (
    <>
      {files.length === 0 && <p className="dim">{t("There is nothing to bring over.")}</p>}
      {conflicts > 0 && (
        <Callout
          text={t("{{count}} files have a conflict. Nothing is brought over until that is settled.", {
            count: conflicts,
          })}
        />
      )}
      {keepsUncommitted.length > 0 && (
        <Callout
          text={t("In the worktree, git or a script took back uncommitted work. In your folder it stays: {{paths}}", {
            paths: keepsUncommitted.join(", "),
          })}
        />
      )}
      {notBrought.length > 0 && (
        <p className="dim small wrap">{t("Not brought over: {{paths}}", { paths: notBrought.join(", ") })}</p>
      )}
    </>
  );
}

type SideProps = { file: MergedFile; choices: Choices; onChange: (choices: Choices) => void };

function SideChoice({ file: { path, clash }, choices, onChange }: SideProps) {
  const chosen = (["leave", "overwrite"] as const).find((side) => choices[side].includes(path)) ?? "none";
  const choose = (side: Side) => {
    const list = (own: Exclude<Side, "none">) => [
      ...choices[own].filter((other) => other !== path),
      ...(side === own ? [path] : []),
    ];
    onChange({ ...choices, leave: list("leave"), overwrite: list("overwrite") });
  };
  const labels = { none: t("Not settled"), leave: t("Keep mine"), overwrite: t("Take the worktree's") };
  return (
    <Choice<Side>
      name={path}
      value={chosen}
      values={OVERWRITABLE.includes(clash) ? ["none", "leave", "overwrite"] : ["none", "leave"]}
      describe={(side) => ({ label: labels[side] })}
      onChange={choose}
    />
  );
}
