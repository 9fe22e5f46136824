import { t } from "i18next";
import { GitFork } from "lucide-react";
import { create } from "zustand";
import { api, type ChatBranch } from "../api";
import { useChanges } from "../changes/store";
import { useAction, useLoad } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { dotted, moment } from "../kit/format";
import { Modal } from "../kit/Modal";
import { useChat } from "./store";
import { EMPTY } from "./transcript";

const useDialog = create(() => ({ isOpen: false }));

export function showBranches() {
  useDialog.setState({ isOpen: true });
}

function close() {
  useDialog.setState({ isOpen: false });
}

/** The way back to what a rewind or an edited message took out of view. */
export function Branches({ chatId }: { chatId: string }) {
  const { isOpen } = useDialog();
  const isLoaded = useChat((chat) => chat.view !== EMPTY);
  const turn = useChat((chat) => chat.view.turn);
  const running = useChat((chat) => chat.view.running);
  const done = useChanges((changes) => changes.done);
  // The transcript loads first.
  const load = async () => (isLoaded ? api.chatBranches({ chatId }) : []);
  const { value: branches = [], failure } = useLoad(load, [isLoaded, turn, done, isOpen]);
  const action = useAction();
  const others = branches.filter((branch) => !branch.current).length;
  const open = async ({ id }: ChatBranch) => {
    await api.chatOpenBranch({ chatId, id });
    useChanges.setState({ done: null });
    close();
  };
  return (
    <>
      {others > 0 && (
        <Button onClick={showBranches}>
          <GitFork />
          {t("{{count}} other branches", { count: others })}
        </Button>
      )}
      {isOpen && (
        <Modal title={t("Branches of this chat")} onClose={close}>
          <p className="dim">
            {others > 0
              ? t("Opening a branch changes the chat only. The files stay as they are.")
              : t("There is no other branch. Going back or editing a message makes one.")}
          </p>
          <div className="stack scrolls branches">
            {branches.map((branch) => (
              <div key={branch.id} className="row">
                <BranchLabel branch={branch} />
                {branch.current ? (
                  <span className="tag">{t("shown")}</span>
                ) : (
                  <Button
                    aria-label={t("Open {{title}}", { title: branch.title })}
                    disabled={running || action.busy}
                    onClick={() => action.run(() => open(branch))}
                  >
                    {t("Open")}
                  </Button>
                )}
              </div>
            ))}
          </div>
          {running && others > 0 && <p className="dim small">{t("A branch can be opened once this turn ends.")}</p>}
          <Failed failure={failure ?? action.failure} />
        </Modal>
      )}
    </>
  );
}

function BranchLabel({ branch: { title, turn, turns, at, current } }: { branch: ChatBranch }) {
  const parts = !current && t("differs from turn {{turn}}", { turn });
  return (
    <div className="grow">
      <div className="clip" title={title}>
        {title || t("No messages")}
      </div>
      <div className="dim small">{dotted(t("{{count}} turns", { count: turns }), parts, moment(at))}</div>
    </div>
  );
}
