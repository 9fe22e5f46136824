import { t } from "i18next";
import { api, type ModelChoice } from "../api";
import { refreshApp, refreshChats, useApp } from "../app/store";
import { newChatsEffort, useChat } from "../chat/store";
import { useDraft } from "../kit/drafts";
import { Checkbox } from "../kit/Field";
import { report } from "../kit/toast";
import { ModelPicker } from "../settings/ModelPicker";
import { Effort } from "./Effort";

/** Picks the model for all chats, or for the one in view once that has its own, and the chat's effort. */
export function ChatModel({ chosen }: { chosen: ModelChoice | null }) {
  const chatId = useChat((chat) => chat.id);
  const chat = useApp((app) => app.chats.find(({ id }) => id === chatId));
  const isTour = useApp((app) => app.state?.tour);
  const [draftedEffort, draftEffort] = useDraft(newChatsEffort());
  const setOwn = (change: { model?: ModelChoice | null; effort?: string | null }) => {
    if (chat)
      report(
        api.chatSetModel({ chatId: chat.id, model: chat.model, effort: chat.effort, ...change }).then(refreshChats),
      );
  };
  const choose = (choice: ModelChoice) => {
    const current = chat?.model ?? chosen;
    // An effort was chosen for one model, and another may not take it.
    const isSame = current?.account === choice.account && current.model === choice.model;
    const effort = isSame ? chat?.effort : null;
    if (!isSame && !chat?.model) draftEffort("");
    if (chat?.model) return setOwn({ model: choice, effort });
    if (chat?.effort && !effort) setOwn({ effort });
    report(api.modelSelect({ choice }).then(refreshApp));
  };
  if (isTour) return <span className="dim small">{t("A script")}</span>;
  return (
    <>
      <ModelPicker name={t("Model")} value={chat?.model ?? chosen} onChange={choose}>
        {chat && (
          <div className="stack model-menu-foot">
            <Checkbox
              aria-label={t("Only for this chat")}
              checked={chat.model !== undefined}
              onChange={(event) => setOwn({ model: event.target.checked ? chosen : null })}
            >
              {t("Only for this chat")}
            </Checkbox>
          </div>
        )}
      </ModelPicker>
      {chatId === null ? (
        <Effort value={draftedEffort || null} onChange={(effort) => draftEffort(effort ?? "")} />
      ) : (
        <Effort value={chat?.effort ?? null} onChange={(effort) => setOwn({ effort })} />
      )}
    </>
  );
}
