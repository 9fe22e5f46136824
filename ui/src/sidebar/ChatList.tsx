import { t } from "i18next";
import { Fragment, useEffect } from "react";
import { type AppState, api, type ChatSummary } from "../api";
import { refreshChats, useApp } from "../app/store";
import { useChat } from "../chat/store";
import { useLoad } from "../kit/async";
import { Failed } from "../kit/Callout";
import { report } from "../kit/toast";
import { AwayHosts } from "../remote/AwayHosts";
import { isReachable, shownHost, useConnectedHosts } from "../remote/store";
import { ChatRow, FarChat } from "./ChatRow";
import { MissingFolders } from "./Relink";

const DAY_MS = 86_400_000;

export function ChatList({ state }: { state: AppState }) {
  const all = useApp((app) => app.chats);
  const connected = useConnectedHosts();
  const { value: active = [], failure } = useLoad(api.chatListActive, [all, connected]);
  const elsewhere = active.filter((chat) => chat.workspace !== state.workspace?.path);
  const chats = [...all.filter((chat) => chat.pinned), ...all.filter((chat) => !chat.pinned)];
  const groups = chats.map(groupOf);
  return (
    <div className="grow scrolls">
      <Failed failure={failure} />
      <AwayHosts except={shownHost()} />
      {elsewhere.length > 0 && <h3 className="caption">{t("In other folders")}</h3>}
      {elsewhere.map((chat) => (
        <FarChat key={chat.id} chat={chat} />
      ))}
      {chats.map((chat, at) => (
        <Fragment key={chat.id}>
          {groups[at] !== groups[at - 1] && <h3 className="caption">{groups[at]}</h3>}
          <ChatRow chat={chat} />
        </Fragment>
      ))}
      {chats.length === 0 && isReachable(shownHost()) && <p className="caption">{t("No chats in this folder yet.")}</p>}
      {chats.length === 0 && !state.tour && <MissingFolders missing={state.missing} />}
    </div>
  );
}

/** The chat in view is read. */
export function useReading() {
  const id = useChat((chat) => chat.id);
  const unread = useApp((app) => app.chats.find((chat) => chat.id === id && chat.unread));
  useEffect(() => {
    if (unread) report(api.chatSetUnread({ chatId: unread.id, unread: false }).then(refreshChats));
  }, [unread]);
}

function groupOf({ pinned, updatedAt }: ChatSummary): string {
  const midnight = (date: Date) => date.setHours(0, 0, 0, 0);
  const days = Math.round((midnight(new Date()) - midnight(new Date(updatedAt))) / DAY_MS);
  if (pinned) return t("Pinned");
  if (days < 1) return t("Today");
  if (days < 2) return t("Yesterday");
  return days < 8 ? t("Past week") : t("Older");
}
