import { t } from "i18next";
import { Fragment } from "react";
import { useApp } from "../app/store";
import { openChat, useChat } from "../chat/store";
import { report } from "../kit/toast";

const DAY_MS = 86_400_000;

export function ChatList({ query }: { query: string }) {
  const shownId = useChat((chat) => chat.id);
  const words = query.toLowerCase().split(/\s+/);
  const chats = useApp((app) => app.chats).filter(({ title }) =>
    words.every((word) => title.toLowerCase().includes(word)),
  );
  const ages = chats.map((chat) => age(chat.updatedAt));
  return (
    <div className="grow scrolls">
      {chats.map(({ id, title, status }, at) => (
        <Fragment key={id}>
          {ages[at] !== ages[at - 1] && <h3 className="caption">{ages[at]}</h3>}
          <button
            type="button"
            className="row item"
            aria-current={id === shownId}
            title={title}
            onClick={() => report(openChat(id))}
          >
            <span className="grow clip">{title}</span>
            {status === "running" && <span className="running-dot" role="img" aria-label={t("running")} />}
            {status === "waiting" && <span className="warning">{t("waiting")}</span>}
          </button>
        </Fragment>
      ))}
      {query !== "" && chats.length === 0 && <p className="caption">{t("No chat has such a title.")}</p>}
    </div>
  );
}

function age(time: number): string {
  const midnight = (date: Date) => date.setHours(0, 0, 0, 0);
  const days = Math.round((midnight(new Date()) - midnight(new Date(time))) / DAY_MS);
  if (days < 1) return t("Today");
  if (days < 2) return t("Yesterday");
  return days < 8 ? t("Past week") : t("Older");
}
