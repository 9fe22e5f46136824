import { t } from "i18next";
import { useState } from "react";
import { api, type Span } from "../api";
import { send } from "../chat/store";
import { addToDraft } from "../composer/drafts";
import { useAction, useLoad } from "../kit/async";
import { Button } from "../kit/Button";
import { Callout, Failed } from "../kit/Callout";
import { Choice } from "../kit/Menu";
import { Modal } from "../kit/Modal";
import { Spinner } from "../kit/Spinner";
import { report } from "../kit/toast";
import { NO_CHOICES, narrowed, ticked } from "./choices";
import { PreviewList } from "./PreviewList";
import { askToUndo, settle, type UndoRequest, useChanges } from "./store";

type Reach = "both" | "chat" | "files";

export function UndoDialog() {
  const request = useChanges((changes) => changes.request);
  return request && <Preview request={request} />;
}

function Preview({ request }: { request: UndoRequest }) {
  const { chatId } = request;
  const span: Span = request.type === "undo" ? request.span : { type: "since", turn: request.turn };
  const only = request.type === "undo" ? request.only : undefined;
  const [reach, setReach] = useState<Reach>(request.type === "undo" ? "files" : "both");
  const [text, setText] = useState(request.type === "undo" ? "" : request.text);
  const [choices, setChoices] = useState(NO_CHOICES);
  const revision = useChanges((changes) => changes.revision);
  const included = JSON.stringify(choices.include);
  const load = async () => ({
    included,
    ...(await api.previewUndo(chatId, span, { ...NO_CHOICES, include: choices.include })),
  });
  const { value: preview, failure } = useLoad(load, [included, revision]);
  const action = useAction();

  const files = preview?.files.filter((file) => only === undefined || file.path === only) ?? [];
  const count = files.filter(ticked(choices)).length;
  const previewed = preview?.included === included;
  const possible =
    { files: previewed && count > 0, both: previewed, chat: true }[reach] &&
    (request.type !== "edit" || text.trim() !== "");

  const go = async () => {
    const chosen = narrowed(choices, preview?.files ?? [], only);
    if (request.type === "undo" || reach === "files") {
      await settle(chatId, "undo", api.undo(chatId, span, chosen));
    } else {
      await settle(chatId, "rewind", api.rewind(chatId, request.turn, reach === "both" ? chosen : null));
      if (request.type === "edit") report(sendOrKeep(text, request.images));
      else addToDraft(text, request.images);
    }
    askToUndo(null);
  };

  const [title, confirm] = {
    undo: [t("Undo these changes?"), t("Undo {{count}} files", { count })],
    rewind: [t("Go back to before this message?"), t("Go back")],
    edit: [t("Edit this message"), t("Send from here")],
  }[request.type];
  const reaches = { both: t("The files and the chat"), chat: t("The chat only"), files: t("The files only") };
  return (
    <Modal title={title ?? ""} className="wide" onClose={() => askToUndo(null)}>
      {request.type === "edit" && (
        <textarea
          className="input fixed edited-message"
          aria-label={t("Edited message")}
          rows={4}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      )}
      {request.type !== "undo" && (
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
        <>
          {!preview && !failure && <Spinner />}
          {preview && (
            <p className="dim">
              {files.length > 0
                ? t("The ticked files go back. Your own later edits stay, and you can redo this.")
                : t("No file needs to go back.")}
            </p>
          )}
          {files.length > 0 && (
            <PreviewList chatId={chatId} span={span} files={files} choices={choices} onChoices={setChoices} />
          )}
          {files.some((file) => file.movedHead) && (
            <Callout
              text={t("A command moved git's HEAD. Undo puts back files only, so git will show them as changed.")}
            />
          )}
          {!!preview?.notCovered.length && (
            <p className="dim small wrap scrolls">
              {t("If a command changed these, that stays: {{paths}}", { paths: preview.notCovered.join(", ") })}
            </p>
          )}
          <Failed failure={failure} />
        </>
      )}
      <Failed failure={action.failure} />
      <div className="row actions">
        <Button keys="Esc" onClick={() => askToUndo(null)}>
          {t("Cancel")}
        </Button>
        <span className="grow" />
        <Button className="primary" disabled={!possible || action.busy} onClick={() => action.run(go)}>
          {confirm}
        </Button>
      </div>
    </Modal>
  );
}

/** The chat has gone back by now, so a message that can't be sent waits in the composer. */
async function sendOrKeep(text: string, images?: string[]) {
  try {
    await send(text, undefined, images);
  } catch (failure) {
    addToDraft(text, images);
    throw failure;
  }
}
