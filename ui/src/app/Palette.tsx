import { t } from "i18next";
import { type KeyboardEvent, useState } from "react";
import { isComposing, shortcut } from "../kit/keys";
import { Modal } from "../kit/Modal";
import { type Action, actions } from "./actions";
import { useApp } from "./store";

const MAX_SHOWN = 50;

export function Palette() {
  return useApp((app) => app.palette) && <OpenPalette />;
}

function OpenPalette() {
  const [query, setQuery] = useState("");
  const [chosen, setChosen] = useState(0);
  const words = query.toLowerCase().split(/\s+/);
  const found = actions()
    .filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)))
    .slice(0, MAX_SHOWN);
  const close = () => useApp.setState({ palette: false });
  const run = (action: Action) => {
    close();
    // The palette holds the focus until it has gone.
    setTimeout(action.run);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (isComposing(event.nativeEvent) || found.length === 0) return;
    const step = { ArrowDown: 1, ArrowUp: found.length - 1 }[event.key];
    if (step !== undefined) setChosen((chosen + step) % found.length);
    else if (event.key === "Enter" && found[chosen]) run(found[chosen]);
    else return;
    event.preventDefault();
  };
  return (
    <Modal title={t("Command palette")} className="palette" onClose={close}>
      <input
        className="input"
        // biome-ignore lint/a11y/noAutofocus: the user has just asked for this field
        autoFocus
        role="combobox"
        aria-label={t("Find a command or a chat")}
        aria-expanded
        aria-controls="palette-list"
        aria-activedescendant={found[chosen] && `palette-${chosen}`}
        placeholder={t("Find a command or a chat")}
        value={query}
        onChange={(event) => {
          setQuery(event.target.value);
          setChosen(0);
        }}
        onKeyDown={onKeyDown}
      />
      {found.length === 0 && <p className="dim">{t("Nothing matches.")}</p>}
      <div id="palette-list" className="scrolls" role="listbox" aria-label={t("Commands")}>
        {found.map((action, at) => (
          <button
            // biome-ignore lint/suspicious/noArrayIndexKey: two chats can have one title
            key={at}
            id={`palette-${at}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={at === chosen}
            className="row item"
            data-keys={action.keys?.[0] && shortcut(action.keys[0])}
            ref={at === chosen ? (row) => row?.scrollIntoView({ block: "nearest" }) : undefined}
            onClick={() => run(action)}
          >
            <span className="clip">{action.label}</span>
          </button>
        ))}
      </div>
    </Modal>
  );
}
