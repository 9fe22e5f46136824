import { t } from "i18next";
import { Minimize2 } from "lucide-react";
import { Dialog } from "radix-ui";
import type { KeyboardEvent, ReactElement } from "react";
import { type Answer, type Approval, api } from "../api";
import { refreshApp } from "../app/store";
import { useAction } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { sendDraft, useDraft } from "../kit/drafts";
import { hasCommandKey, isComposing, shortcut } from "../kit/keys";
import { late } from "../kit/late";
import { useDialogFocus } from "../kit/Modal";
import { useArmed, useSettled } from "../kit/presses";
import { Spinner } from "../kit/Spinner";
import { Literal, Visible } from "../kit/Visible";
import { translate } from "../locales/backend";
import { hostOf } from "../remote/address";
import { ConnectionBanner } from "../remote/Connection";
import { HostMark } from "../remote/HostMark";
import { AlwaysAllow } from "./AlwaysAllow";
import { CommandSubject } from "./CommandSubject";
import { RehearsalResult } from "./RehearsalResult";
import { isRehearsing, rehearsalOf } from "./rehearsal";
import { replyKey } from "./replies";

const EditDiffs = late(async () => (await import("../review/EditDiffs")).EditDiffs, <Spinner />);

type Props = { approval: Approval; draft: Answer; onDraft: (draft: Answer) => void };

export function ApprovalDialog({ onFold, ...props }: Props & { onFold: () => void }) {
  const { approval, draft } = props;
  const { id, chatId, subject, task } = approval;
  const host = hostOf(id);
  const [words, setWords] = useDraft(replyKey(approval));
  const focus = useDialogFocus();
  const action = useAction();
  const rehearsal = rehearsalOf(approval);
  const rehearsed = rehearsal?.type === "done" ? rehearsal : undefined;
  // The buttons change when a rehearsal ends.
  const isSettled = useSettled(rehearsed);
  const ready = useArmed() && !action.busy && (isSettled || !rehearsed);
  const answer = async (given: Answer) => {
    await api.approvalAnswer({ id, answer: given });
    if (given.allowReadOnlyCommands) await refreshApp();
  };
  const isPartial = draft.refused !== undefined;
  const canAllow = ready && !refusesAll(approval, draft);
  const allow = (remember?: Answer["remember"]) => {
    if (!canAllow) return;
    const allowWith = (text: string) => answer({ ...draft, allow: true, remember, feedback: text || undefined });
    action.run(() => (isPartial ? sendDraft(replyKey(approval), allowWith) : allowWith("")));
  };
  const canApply = ready && rehearsed?.changes.conflicts === 0;
  const apply = () => canApply && action.run(() => answer({ ...draft, allow: true, apply: true }));
  const rehearse = () => action.run(() => answer({ allow: false, rehearse: true, access: draft.access }));
  // Whoever has written what to do instead does not mean to approve, unless it is about the parts that they unticked.
  const meansToDeny = words.trim() !== "" && !(isPartial && !refusesAll(approval, draft));
  const denyWith = (text: string) => answer({ allow: false, feedback: text || undefined });
  const deny = () => ready && action.run(() => sendDraft(replyKey(approval), denyWith));
  const isPressed = (event: globalThis.KeyboardEvent, key: string) =>
    event.key === key && !event.repeat && !isComposing(event);

  const onKeyDown = (event: KeyboardEvent) => {
    // A menu of the dialog may have used the key already.
    if (event.defaultPrevented || !isPressed(event.nativeEvent, "Enter") || !hasCommandKey(event.nativeEvent)) return;
    event.preventDefault();
    if (meansToDeny) deny();
    else if (rehearsed) apply();
    else allow();
  };

  return (
    <Dialog.Root open>
      <Dialog.Portal>
        <Dialog.Overlay className="veil">
          <Dialog.Content
            role="alertdialog"
            className={subject.type === "edit" || rehearsed ? "dialog wide" : "dialog"}
            data-uninvited
            {...focus}
            onEscapeKeyDown={(event) => isPressed(event, "Escape") && deny()}
            onKeyDown={onKeyDown}
          >
            <div>
              <div className="row">
                <Dialog.Title className="grow">{titleOf(approval)}</Dialog.Title>
                <HostMark of={id} />
                {chatId && (
                  <Button disabled={!ready} onClick={() => action.run(() => api.chatStop({ chatId }))}>
                    {t("Stop the turn")}
                  </Button>
                )}
                <IconButton
                  icon={Minimize2}
                  label={t("Fold away to read the chat")}
                  disabled={!ready}
                  onClick={onFold}
                />
              </div>
              {task && <p className="dim clip">{t("The sub-task “{{task}}” asks.", { task })}</p>}
              <Dialog.Description className="dim wrap scrolls approval-description">
                <Visible
                  text={
                    subject.type === "command" ? (subject.description ?? "") : translate(approval.why, approval.reason)
                  }
                />
              </Dialog.Description>
            </div>
            <div className="stack scrolls approval-subject" tabIndex={0}>
              <Subject {...props} />
            </div>
            {rehearsal?.type === "failed" && <Failed failure={rehearsal.error} />}
            {chatId && (
              <input
                className="input"
                aria-label={t("What to do instead")}
                placeholder={
                  isPartial ? t("Say what to do instead of the unticked parts…") : t("Or say what to do instead…")
                }
                data-home
                value={words}
                onChange={(event) => setWords(event.target.value)}
                onKeyDown={(event) =>
                  isPressed(event.nativeEvent, "Enter") && !hasCommandKey(event.nativeEvent) && meansToDeny && deny()
                }
              />
            )}
            {host !== null && <ConnectionBanner host={host} />}
            <Failed failure={action.failure} />
            <div className="row actions">
              <Button keys="Esc" disabled={!ready} onClick={deny}>
                {rehearsed ? t("Discard") : t("Deny")}
              </Button>
              {rehearsal && (
                <Button disabled={!ready || isRehearsing(approval)} onClick={rehearse}>
                  {isRehearsing(approval) && <Spinner />}
                  {rehearsed ? t("Rehearse again") : t("Rehearse")}
                </Button>
              )}
              <span className="grow" />
              {!rehearsed && (
                <AlwaysAllow approval={approval} access={draft.access} disabled={!canAllow} onChoose={allow} />
              )}
              <Button
                className={rehearsed ? "" : "primary"}
                keys={meansToDeny || rehearsed ? undefined : shortcut("Enter")}
                disabled={!canAllow}
                onClick={() => allow()}
              >
                {describeAllowing(approval)}
              </Button>
              {rehearsed && (
                <Button
                  className="primary"
                  keys={meansToDeny ? undefined : shortcut("Enter")}
                  disabled={!canApply}
                  onClick={apply}
                >
                  {t("Apply")}
                </Button>
              )}
            </div>
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

export function titleOf({ subject, tool }: Approval): string {
  switch (subject.type) {
    case "command":
      return subject.rehearsal?.type === "done" ? t("Apply what this command did?") : t("Run this command?");
    case "edit":
      return t("Apply these edits to {{count}} files?", { count: subject.diffs.length });
    case "question":
      return subject.question;
    case "read":
      return t("Let the model read these {{count}} files?", { count: subject.paths.length });
    case "web":
      if (subject.command !== undefined) return t("Let this chat's commands reach {{host}}?", subject);
      return t("Let {{tool}} reach {{host}}?", { tool, host: subject.host });
    case "call":
      return t("Run {{tool}}?", { tool });
  }
}

function refusesAll({ subject }: Approval, { refused }: Answer): boolean {
  if (subject.type !== "edit" || !refused) return false;
  return subject.diffs.every((diff) => refused.some(({ path, hunk }) => path === diff.path && !hunk));
}

function describeAllowing({ subject }: Approval): string {
  if (subject.type === "web" && subject.command !== undefined) return t("Allow until Belay quits");
  return subject.type === "edit" ? t("Apply") : t("Run once");
}

function Subject({ approval, draft, onDraft }: Props): ReactElement {
  const { subject, reason, why, tool } = approval;
  const literal = (text: string) => (
    <div className="card">
      <pre className="card-head">
        <Literal text={text} />
      </pre>
    </div>
  );
  switch (subject.type) {
    case "command":
      if (subject.rehearsal?.type === "done")
        return <RehearsalResult command={subject.command} rehearsal={subject.rehearsal} />;
      return <CommandSubject command={subject} reason={translate(why, reason)} draft={draft} onDraft={onDraft} />;
    case "edit":
      return <EditDiffs approval={approval} diffs={subject.diffs} draft={draft} onDraft={onDraft} />;
    case "question":
      return literal(subject.options.join("\n"));
    case "read":
      return literal(subject.paths.join("\n"));
    case "web":
      if (subject.command !== undefined) {
        return (
          <>
            <p className="wrap">{t("This command waits to reach {{url}}:", subject)}</p>
            {literal(subject.command)}
            <p className="dim">{t("Commands could then send that host anything that they can read.")}</p>
          </>
        );
      }
      // For the browser, the address alone does not say what is clicked or typed.
      return literal(
        tool === "browser_action" ? `${subject.url}\n${JSON.stringify(subject.arguments, null, 2)}` : subject.url,
      );
    case "call":
      return literal(JSON.stringify(subject.arguments, null, 2));
  }
}
