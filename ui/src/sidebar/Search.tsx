import { t } from "i18next";
import { type KeyboardEvent, type ReactNode, useEffect, useState } from "react";
import { api } from "../api";
import { useApp } from "../app/store";
import { useLoad } from "../kit/async";
import { Failed } from "../kit/Callout";
import { isComposing } from "../kit/keys";
import { stepOnKey } from "../kit/ListBox";
import { report } from "../kit/toast";
import { AwayHosts } from "../remote/AwayHosts";
import { useConnectedHosts } from "../remote/store";
import { FarChat } from "./ChatRow";
import { goTo } from "./store";

const PAUSE_MS = 150;

/** The field, and under it the hits. `children` stand there until something is typed. */
export function Search({ query, here, children }: { query: string; here: string; children: ReactNode }) {
  const chats = useApp((app) => app.chats);
  const connected = useConnectedHosts();
  const [asked, setAsked] = useState(query);
  const [chosen, setChosen] = useState(0);
  useEffect(() => {
    const timer = setTimeout(setAsked, PAUSE_MS, query);
    return () => clearTimeout(timer);
  }, [query]);
  const { value, failure } = useLoad(
    async () => ({ asked, hits: await api.chatSearch({ query: asked }) }),
    [asked, chats, connected],
  );
  const hits = value?.hits ?? [];
  const isFresh = value?.asked === query;
  const open = async () => {
    const hit = isFresh ? hits[chosen] : (await api.chatSearch({ query }))[0];
    if (hit) await goTo(hit.chat);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    stepOnKey(event, chosen, hits.length, setChosen);
    if (isComposing(event.nativeEvent)) return;
    if (event.key === "Enter") report(open());
    if (event.key === "Escape") useApp.setState({ search: null });
  };
  return (
    <>
      <input
        id="search"
        className="input"
        // biome-ignore lint/a11y/noAutofocus: the user has just asked for this field
        autoFocus
        aria-label={t("Search chats")}
        placeholder={t("Words in any chat")}
        value={query}
        onChange={(event) => {
          useApp.setState({ search: event.target.value });
          setChosen(0);
        }}
        onKeyDown={onKeyDown}
        onBlur={({ relatedTarget }) =>
          query === "" && !relatedTarget?.closest("nav") && useApp.setState({ search: null })
        }
      />
      {query.trim() === "" ? (
        children
      ) : (
        <div className="grow scrolls">
          <Failed failure={failure} />
          <AwayHosts />
          {hits.map(({ chat, excerpt }, at) => (
            <FarChat
              key={chat.id}
              chat={chat}
              excerpt={excerpt}
              isHere={chat.workspace === here}
              isMarked={at === chosen}
            />
          ))}
          {!failure && hits.length === 0 && (
            <p className="caption">{isFresh ? t("No chat has these words.") : t("Searching…")}</p>
          )}
        </div>
      )}
    </>
  );
}
