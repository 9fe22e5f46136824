import { t } from "i18next";
import { useState } from "react";
import { api, type Span } from "../api";
import { send } from "../chat/store";
import { returnToDraft } from "../composer/drafts";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { draftKey, useDraftOver } from "../kit/drafts";
import { Choice } from "../kit/Menu";
import { Modal } from "../kit/Modal";
import { report } from "../kit/toast";
import { Preview } from "./Preview";
import { RedoDialog } from "./RedoDialog";
import { askToUndo, settle, type UndoRequest, useChanges } from "./store";
import { usePreview } from "./usePreview";
import { useWrite } from "./useWrite";
import { Writing } from "./Writing";

type Reach = "both" | "chat" | "files";

export function UndoDialog() {
  const request = useChanges((changes) => changes.request);
  if (request === null) return null;
  return request.type === "redo" ? <RedoDialog chatId={request.chatId} /> : <TakeBack request={request} />;
}

function TakeBack({ request }: { request: Exclude<UndoRequest, { type: "redo" }> }) {
  const { chatId } = request;
  const isOfFiles = "span" in request;
  const span: Span = isOfFiles ? request.span : { type: "since", turn: request.turn };
  const [reach, setReach] = useState<Reach>(isOfFiles ? "files" : "both");
  const original = isOfFiles ? "" : request.text;
  // A turn's number is used again on another branch.
  const field = isOfFiles ? "" : `edit:${request.turn}:${JSON.stringify(original.slice(0, 40))}`;
  const [text, setText] = useDraftOver(draftKey(chatId, field), original);
  const state = usePreview((choices) => api.undoPreview({ chatId, span, choices }), isOfFiles ? request.only : []);
  const action = useWrite(chatId, () => askToUndo(null));

  const { choices, count, isFresh } = state;
  const possible =
    { files: isFresh && (count > 0 || choices.commits), both: isFresh, chat: true }[reach] &&
    (request.type !== "edit" || text.trim() !== "");
  // Revert spares kept hunks, but it takes no choices.
  const hasChosen = choices.commits || choices.leave.length + choices.include.length + choices.overwrite.length > 0;

  const go = async () => {
    if (request.type === "revert" && !hasChosen) {
      await settle(chatId, "undo", api.changesRevert({ chatId, span, path: request.path }));
    } else if (isOfFiles || reach === "files") {
      await settle(chatId, "undo", api.undoApply({ chatId, span, choices }));
    } else {
      await settle(
        chatId,
        "rewind",
        api.chatRewind({ chatId, turn: request.turn, files: reach === "both" ? choices : null }),
      );
      if (request.type === "edit") report(sendOrKeep(chatId, text, request.images));
      else returnToDraft(chatId, text, request.images);
      setText(null);
    }
    askToUndo(null);
  };

  const [title, confirm] = {
    undo: [t("Undo these changes?"), t("Undo {{count}} files", { count })],
    revert: [t("Revert these changes?"), t("Revert {{count}} files", { count })],
    rewind: [t("Go back to before this message?"), t("Go back")],
    edit: [t("Edit this message"), t("Send from here")],
  }[request.type];
  const reaches = { both: t("The files and the chat"), chat: t("The chat only"), files: t("The files only") };
  return (
    <Modal title={title ?? ""} className="wide" onClose={action.cancel}>
      {request.type === "edit" && (
        <textarea
          className="input fixed edited-message"
          aria-label={t("Edited message")}
          data-home
          rows={4}
          readOnly={action.busy}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      )}
      {!isOfFiles && (
        <div className="row">
          {t("Take back")}
          <Choice<Reach>
            name={t("Take back")}
            value={reach}
            values={request.type === "edit" ? ["both", "chat"] : ["both", "chat", "files"]}
            describe={(each) => ({ label: reaches[each] })}
            onChange={setReach}
          />
        </div>
      )}
      {reach !== "chat" && (
        <Preview direction="undo" state={state} review={(path) => api.changesReview({ chatId, span, path })} />
      )}
      {request.type === "revert" && count > 0 && (
        <p className="dim small">
          {hasChosen ? t("Any hunk that you kept in a ticked file goes back too.") : t("Any hunk that you kept stays.")}
        </p>
      )}
      <Writing chatId={chatId} />
      <Failed failure={action.failure} />
      <div className="row actions">
        <Button keys="Esc" onClick={action.cancel}>
          {t("Cancel")}
        </Button>
        {request.type === "edit" && text !== original && (
          <Button disabled={action.busy} onClick={() => setText(null)}>
            {t("Drop my changes")}
          </Button>
        )}
        <span className="grow" />
        <Button className="primary" disabled={!possible || action.busy} onClick={() => action.run(go)}>
          {confirm}
        </Button>
      </div>
    </Modal>
  );
}

/** The chat has gone back by now, so a message that can't be sent waits in the composer. */
async function sendOrKeep(chatId: string, text: string, images?: string[]) {
  try {
    await send(text, { chatId, images });
  } catch (failure) {
    returnToDraft(chatId, text, images);
    throw failure;
  }
}
