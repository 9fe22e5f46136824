import { t } from "i18next";
import { api, type ModelChoice } from "../api";
import { refreshApp, refreshChats, useApp } from "../app/store";
import { useChat } from "../chat/store";
import { Checkbox, Select } from "../kit/Field";
import { report } from "../kit/toast";
import { EFFORTS } from "../settings/efforts";
import { ModelPicker } from "../settings/ModelPicker";

/** Picks the model for all chats, or for the one in view once that has its own. */
export function ChatModel({ chosen }: { chosen: ModelChoice | null }) {
  const chatId = useChat((chat) => chat.id);
  const chat = useApp((app) => app.chats.find(({ id }) => id === chatId));
  const isTour = useApp((app) => app.state?.tour);
  const setOwn = (change: { model?: ModelChoice | null; effort?: string | null }) => {
    if (chat)
      report(
        api.chatSetModel({ chatId: chat.id, model: chat.model, effort: chat.effort, ...change }).then(refreshChats),
      );
  };
  const choose = (choice: ModelChoice) => {
    const current = chat?.model ?? chosen;
    // An effort was chosen for one model, and another may not take it.
    const effort = current?.account === choice.account && current.model === choice.model ? chat?.effort : null;
    if (chat?.model) return setOwn({ model: choice, effort });
    if (chat?.effort && !effort) setOwn({ effort });
    report(api.modelSelect({ choice }).then(refreshApp));
  };
  if (isTour) return <span className="dim small">{t("A script")}</span>;
  return (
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
          <Select
            label={t("Reasoning effort")}
            value={chat.effort ?? ""}
            onChange={(event) => setOwn({ effort: event.target.value || null })}
          >
            <option value="">{t("As in the settings")}</option>
            {EFFORTS.map((effort) => (
              <option key={effort}>{effort}</option>
            ))}
          </Select>
        </div>
      )}
    </ModelPicker>
  );
}
