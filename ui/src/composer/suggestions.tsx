/** The list over the composer: commands after a leading `/`, and paths and servers' resources after `@`. */

import { t } from "i18next";
import { type KeyboardEvent, type RefObject, type SyntheticEvent, useEffect, useState } from "react";
import { flushSync } from "react-dom";
import { api } from "../api";
import { shownFolder, useApp } from "../app/store";
import { useLoad } from "../kit/async";
import { Literal } from "../kit/Visible";
import { mention } from "./attachments";
import { builtInCommands, loadCommands } from "./commands";

type Item = { name: string; hint?: string; insert: string };

/** An `@` after a letter belongs to an address. Chinese has no spaces, so it may follow anything else. */
const TYPED = /^\/[^\s/]*$|(?<![\w.@])@[^\s@]*$/;
const MAX_TYPED = 300;
const MAX_LISTED = 50;

export function useSuggestions(
  field: RefObject<HTMLTextAreaElement | null>,
  text: string,
  change: (text: string) => void,
) {
  // Counted from the end, where typing leaves it unchanged.
  const [afterCaret, setAfterCaret] = useState(0);
  const [closedAt, setClosedAt] = useState<string | null>(null);
  const [chosen, setChosen] = useState({ typed: "", at: 0 });
  if (closedAt !== null && closedAt !== text) setClosedAt(null);
  const caret = Math.max(0, text.length - afterCaret);
  const typed = (closedAt !== text && TYPED.exec(text.slice(Math.max(0, caret - MAX_TYPED), caret))?.[0]) || "";
  const paths = usePaths(typed.startsWith("@") ? typed.slice(1) : null);
  const commands = useCommands(typed);
  const resources = useResources(typed);
  const items: Item[] = [...commands, ...paths.items, ...resources];
  const at = chosen.typed === typed ? Math.min(chosen.at, items.length - 1) : 0;
  const open = items.length > 0 || typed.startsWith("@");

  const accept = ({ insert }: Item) => {
    const before = `${text.slice(0, caret - typed.length)}${insert} `;
    flushSync(() => change(before + text.slice(caret)));
    field.current?.setSelectionRange(before.length, before.length);
  };

  const takes = ({ key, shiftKey }: KeyboardEvent): boolean => {
    const item = items[at];
    if (!open || shiftKey) return false;
    if (key === "Escape") setClosedAt(text);
    else if (item && (key === "ArrowDown" || key === "ArrowUp")) {
      setChosen({ typed, at: (at + items.length + (key === "ArrowUp" ? -1 : 1)) % items.length });
    } else if ((item || paths.pending) && (key === "Enter" || key === "Tab")) {
      // The list may still be that of the letter before.
      if (item && !paths.pending) accept(item);
    } else return false;
    return true;
  };

  const list = open && (
    <div className="menu suggestions">
      {items.length === 0 && (
        <p className="item dim" role="status">
          {paths.failure?.message ?? (paths.pending ? t("Looking for files") : t("No file or folder matches."))}
        </p>
      )}
      <div id="suggestions" role="listbox" aria-label={t("Suggestions")} aria-busy={paths.pending}>
        {items.map((item, index) => (
          <div
            key={item.name}
            id={`suggestion-${index}`}
            className="row item"
            role="option"
            tabIndex={-1}
            aria-selected={index === at}
            data-highlighted={index === at || undefined}
            ref={index === at ? reveal : undefined}
            onMouseDown={(event) => {
              event.preventDefault();
              accept(item);
            }}
          >
            <Literal className="clip" text={item.name} />
            {item.hint && <span className="dim clip">{item.hint}</span>}
          </div>
        ))}
      </div>
    </div>
  );

  const follow = ({ currentTarget }: SyntheticEvent<HTMLTextAreaElement>) =>
    setAfterCaret(currentTarget.value.length - currentTarget.selectionEnd);
  const fieldProps = {
    onSelect: follow,
    onInput: follow,
    onBlur: () => setClosedAt(text),
    onFocus: () => setClosedAt(null),
    "aria-controls": open ? "suggestions" : undefined,
    "aria-activedescendant": items[at] && `suggestion-${at}`,
  };
  return { list, takes, fieldProps };
}

function reveal(option: HTMLElement | null) {
  option?.scrollIntoView({ block: "nearest" });
}

/** Those that start with what was typed come first. A whole name needs no list, so that Enter sends it. */
function useCommands(typed: string): Item[] {
  const wanted = typed.startsWith("/");
  const { value: loaded = [] } = useLoad(async () => (wanted ? loadCommands() : []), [wanted]);
  const all = [...builtInCommands(), ...loaded];
  if (!wanted || all.some(({ name }) => name === typed)) return [];
  const starting = all.filter(({ name }) => name.startsWith(typed));
  const holding = loaded.filter(({ name }) => name.includes(typed.slice(1)));
  const fitting = new Map([...starting, ...holding].map((command) => [command.name, command]));
  return [...fitting.values()].slice(0, MAX_LISTED).map((command) => ({ ...command, insert: command.name }));
}

/** Each word between colons must be in the resource's mention or name. */
function useResources(typed: string): Item[] {
  const wanted = typed.startsWith("@");
  const { value: all = [] } = useLoad(async () => (wanted ? api.mcpResources() : []), [wanted]);
  const words = typed.slice(1).toLowerCase().split(":");
  const fitting = all.filter(
    ({ mention, name }) => wanted && words.every((word) => `${mention} ${name}`.toLowerCase().includes(word)),
  );
  return fitting.slice(0, MAX_LISTED).map(({ mention, name }) => ({ name: mention, hint: name, insert: mention }));
}

/** The workspace is walked when it opens and again for each `@`, and the last walk answers meanwhile. */
function usePaths(query: string | null) {
  const workspace = useApp(shownFolder);
  const [mentions, setMentions] = useState(0);
  const wanted = query !== null;
  useEffect(() => {
    if (wanted) setMentions((count) => count + 1);
  }, [wanted]);
  const walk = useLoad(() => api.mentionIndex().then(Date.now), [workspace, mentions]);
  const found = useLoad(
    async () => ({ query, paths: query === null ? null : await api.mentionFind({ query }) }),
    [query, walk.value],
  );
  const failure = walk.failure ?? found.failure;
  const paths = (wanted && found.value?.paths) || [];
  return {
    items: paths.map((path) => ({ name: path, insert: mention(path) })),
    pending: wanted && !failure && (found.value?.query !== query || !found.value.paths),
    failure,
  };
}
