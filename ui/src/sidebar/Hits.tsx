import { t } from "i18next";
import { useEffect, useState } from "react";
import { api } from "../api";
import { useApp } from "../app/store";
import { useLoad } from "../kit/async";
import { Failed } from "../kit/Callout";
import { FarChat } from "./ChatRow";

const PAUSE_MS = 150;

export function Hits({ query, here }: { query: string; here: string }) {
  const chats = useApp((app) => app.chats);
  const [asked, setAsked] = useState(query);
  useEffect(() => {
    const timer = setTimeout(setAsked, PAUSE_MS, query);
    return () => clearTimeout(timer);
  }, [query]);
  const { value: hits, failure } = useLoad(() => api.chatSearch({ query: asked }), [asked, chats]);
  return (
    <div className="grow scrolls">
      <Failed failure={failure} />
      {hits?.map(({ chat, excerpt }) => (
        <FarChat key={chat.id} chat={chat} excerpt={excerpt} isHere={chat.workspace === here} />
      ))}
      {!failure && !hits?.length && <p className="caption">{hits ? t("No chat has these words.") : t("Searching…")}</p>}
    </div>
  );
}
