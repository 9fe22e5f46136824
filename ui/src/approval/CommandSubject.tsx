import { t } from "i18next";
import { Check, Folder, Info, Shield, ShieldOff, Undo2 } from "lucide-react";
import type { Answer, CommandApproval } from "../api";
import { useApp } from "../app/store";
import { Callout } from "../kit/Callout";
import { Checkbox } from "../kit/Field";
import { fileSize, withTilde } from "../kit/format";
import { Choice } from "../kit/Menu";
import { Literal, Visible } from "../kit/Visible";
import { translate } from "../locales/backend";
import { useShownHome } from "../remote/store";
import { describeAccess } from "./wording";

const NOTE_CLASSES = { allowed: "row good", asks: "dim", risky: "warning" };
const MAX_NAMED_PATHS = 6;

type Props = { command: CommandApproval; reason: string; draft: Answer; onDraft: (draft: Answer) => void };

export function CommandSubject({ command, reason, draft, onDraft }: Props) {
  const home = useShownHome();
  const isTour = useApp((app) => app.state?.tour);
  const access = draft.access ?? command.access;
  const alsoWrites = command.alsoWrites.map((folder) => withTilde(folder, home));
  const unexplained = command.parts.every((part) => part.standing === "allowed");
  const uncovered = new Set([...command.atRisk.map(({ path }) => path), ...command.notCovered]);
  return (
    <>
      <div className="card">
        <pre className="approval-command">
          <Literal text={command.command} />
        </pre>
        {command.parts.map(({ text, standing, note, notes }, at) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: the same part can occur twice
          <div key={at} className="row card-row">
            {text === command.command.trim() ? (
              <span className="grow" />
            ) : (
              <Literal className="grow wrap" text={text} />
            )}
            <span className={`wrap approval-note ${NOTE_CLASSES[standing]}`}>
              {standing === "allowed" && <Check />}
              <Visible text={translate(notes, note)} />
            </span>
          </div>
        ))}
      </div>
      <AtRisk files={command.atRisk} />
      <div>
        {unexplained && (
          <div className="row line">
            <Info />
            {reason}
          </div>
        )}
        <div className="row line">
          <Folder />
          <span className="wrap">
            <Visible text={describeRun(command, withTilde(command.cwd, home))} />
          </span>
        </div>
        <div className="row line">
          {access === "full" ? <ShieldOff /> : <Shield />}
          <span className={access === "full" ? "warning shrinks" : "wrap"}>
            {describeAccess(access, alsoWrites).hint}
          </span>
          <span className="grow" />
          {command.accessChoices.length > 1 && (
            <Choice
              name={t("Access")}
              value={access}
              values={command.accessChoices}
              describe={(level) => describeAccess(level, alsoWrites)}
              onChange={(to) => onDraft({ ...draft, access: to })}
            />
          )}
        </div>
        <div className="row line">
          <Undo2 />
          <span className="wrap">
            {describeCover([...uncovered, ...(access === "readOnly" ? [] : alsoWrites)], access === "full")}
          </span>
        </div>
        {command.offersReadOnlySwitch && !isTour && (
          <div className="line">
            <Checkbox
              checked={draft.allowReadOnlyCommands ?? false}
              onChange={(event) => onDraft({ ...draft, allowReadOnlyCommands: event.target.checked })}
            >
              {t("From now on, run sandboxed commands that only read without asking")}
            </Checkbox>
          </div>
        )}
      </div>
    </>
  );
}

function AtRisk({ files }: { files: CommandApproval["atRisk"] }) {
  if (files.length === 0) return null;
  return (
    <Callout text={t("Undo can't bring back what this command deletes, moves or overwrites here:")}>
      <div className="scrolls at-risk" tabIndex={0}>
        {files.map(({ path, bytes }) => (
          <div key={path} className="row">
            <Literal className="grow wrap" text={path} />
            <span className="fixed">{fileSize(bytes)}</span>
          </div>
        ))}
      </div>
    </Callout>
  );
}

function describeRun({ timeoutSeconds: seconds, background }: CommandApproval, folder: string): string {
  if (seconds !== null) return t("In {{folder}}, stopped after {{seconds}} s", { folder, seconds });
  if (background) return t("In {{folder}}, as a background job", { folder });
  return t("In {{folder}}, becomes a job after 30 s", { folder });
}

function describeCover(notCovered: string[], unconfined: boolean): string {
  const more = notCovered.length - MAX_NAMED_PATHS;
  const places = [
    ...notCovered.slice(0, MAX_NAMED_PATHS),
    ...(more > 0 ? [t("{{count}} more", { count: more })] : []),
    ...(unconfined ? [t("anything outside this folder")] : []),
  ];
  if (places.length === 0) return t("File changes can be undone");
  return t("File changes can be undone, except for {{places, list}}", { places });
}
