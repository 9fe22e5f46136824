import { t } from "i18next";
import { useEffect, useState } from "react";
import { api, type Signal } from "../api";
import { openWorkspace } from "../app/connect";
import { useChanges } from "../changes/store";
import { Button } from "../kit/Button";
import { Modal } from "../kit/Modal";
import { report } from "../kit/toast";
import { DeletedChats } from "../sidebar/DeletedChats";
import { Relink } from "../sidebar/Relink";
import { useShelf } from "../sidebar/store";
import { chooseFromMenu, showMenu } from "./menu";

/** Answers the desktop around the page, and holds the dialogs that can open over any screen. */
export function Desktop() {
  const [closing, setClosing] = useState<{ turns: boolean } | null>(null);
  const isWriting = useChanges(({ writing }) => writing.length > 0);
  const { relinking, showsDeleted } = useShelf();
  useEffect(() => {
    const onSignal = (signal: Signal) => {
      if (signal.type === "menu") chooseFromMenu(signal.id);
      else if (signal.type === "folder") report(openWorkspace(signal.path));
      else setClosing(signal);
    };
    report(api.desktopSubscribe({ channel: onSignal }));
    report(showMenu());
  }, []);
  const answer = (quit: boolean) => {
    setClosing(null);
    report(api.quitAnswer({ quit }));
  };
  const question = closing && askToQuit(closing.turns, isWriting);
  return (
    <>
      {relinking && <Relink old={relinking} />}
      {showsDeleted && <DeletedChats />}
      {question && (
        <Modal title={question.title} uninvited onClose={() => answer(false)}>
          <p>{question.text}</p>
          <div className="row">
            <span className="grow" />
            <Button onClick={() => answer(false)}>{t("Keep working")}</Button>
            <Button className="primary" onClick={() => answer(true)}>
              {t("Stop and quit")}
            </Button>
          </div>
        </Modal>
      )}
    </>
  );
}

function askToQuit(hasTurns: boolean, isWriting: boolean): { title: string; text: string } {
  if (isWriting) {
    return {
      title: t("Quit during an undo or a merge?"),
      text: t(
        "Belay puts back what it has written, or finishes first if it is too late for that. Any running chat stops too.",
      ),
    };
  }
  if (hasTurns) {
    return {
      title: t("Quit in the middle of a turn?"),
      text: t("Running chats and their commands will stop. What they did so far is kept, and can be undone."),
    };
  }
  return { title: t("Quit while programs run?"), text: t("Jobs, and programs in the terminal, will stop.") };
}
