import { t } from "i18next";
import type { Caveat, ChangeKind, Merge, Rehearsal } from "../api";
import { describeEnding } from "../commands/ending";
import { Output } from "../commands/Output";
import { Callout } from "../kit/Callout";
import { Literal } from "../kit/Visible";
import { IncomingFiles } from "../worktrees/IncomingFiles";

type Props = { command: string; rehearsal: Extract<Rehearsal, { type: "done" }> };

export function RehearsalResult({ command, rehearsal: { output, ending, changes, caveats } }: Props) {
  const hasPassed = ending.type === "exited" && ending.code === 0;
  return (
    <>
      <div className="card command rehearsed">
        <div className="row card-head">
          <Literal className="grow wrap scrolls" text={command} />
          <span className={hasPassed ? "dim fixed" : "warning fixed"}>{describeEnding(ending)}</span>
        </div>
        {output.trim() !== "" && <Output text={output} />}
      </div>
      {caveats.length > 0 && <Callout text={[t("A real run may differ."), ...caveats.map(explain)].join(" ")} />}
      {changes.conflicts > 0 && <Callout text={t("These changes can't be applied. Rehearse it again, or run it.")} />}
      {changes.files.length === 0 ? (
        <p className="dim">{t("It changes no file.")}</p>
      ) : (
        <>
          <p className="dim small">
            {t("Files: {{created}} created, {{modified}} changed, {{deleted}} deleted", counts(changes))}
          </p>
          <IncomingFiles merge={changes} />
        </>
      )}
    </>
  );
}

function counts({ files, unlisted }: Merge) {
  const count = (kind: ChangeKind) => `${files.filter((file) => file.kind === kind).length}${unlisted > 0 ? "+" : ""}`;
  return { created: count("created"), modified: count("modified"), deleted: count("deleted") };
}

function explain(caveat: Caveat): string {
  return {
    folderRename: t("A folder could not be renamed here, which a real run could do."),
    hardLinks: t("It changed or made hard links, which are applied as separate files."),
    noNetwork: t("It had no network."),
    confined: t("It could write only in this folder."),
    tempFiles: t("What it wrote in /tmp is not applied."),
    specialFiles: t("It made a pipe or a socket, which is not applied."),
    cutShort: t("It was stopped, or what it left running was."),
  }[caveat];
}
