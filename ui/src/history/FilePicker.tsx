import { t } from "i18next";
import { type KeyboardEvent, useState } from "react";
import { api, type HistoryFile } from "../api";
import { useLoad } from "../kit/async";
import { Failed } from "../kit/Callout";
import { Checkbox } from "../kit/Field";
import { moment } from "../kit/format";
import { isComposing } from "../kit/keys";
import { ListBox, stepOnKey } from "../kit/ListBox";
import { Spinner } from "../kit/Spinner";
import { Literal } from "../kit/Visible";
import { type Filter, showHistory, useHistory } from "./store";

const LIST = "history-files";

export function FilePicker({ filter }: { filter: Filter }) {
  const { value: files, failure } = useLoad(api.historyFiles, []);
  const [chosen, setChosen] = useState(0);
  const found = matching(files ?? [], filter);
  const typed = filter.query.trim();
  const setFilter = (change: Partial<Filter>) => {
    useHistory.setState({ filter: { ...filter, ...change } });
    setChosen(0);
  };
  const open = (at: number) => {
    // The list has only the files that changed last, so any other can be named in full.
    const path = found[at]?.path ?? typed;
    if (path !== "") showHistory(path);
  };
  const keys = {
    "aria-activedescendant": found[chosen] && `${LIST}-${chosen}`,
    onKeyDown(event: KeyboardEvent) {
      if (event.key === "Enter" && !isComposing(event.nativeEvent)) open(chosen);
      else stepOnKey(event, chosen, found.length, setChosen);
    },
  };
  return (
    <>
      <div className="row history-filter">
        <input
          className="input grow"
          // biome-ignore lint/a11y/noAutofocus: the user has just asked for this field
          autoFocus
          role="combobox"
          aria-label={t("Find a file")}
          aria-expanded={found.length > 0}
          aria-controls={LIST}
          placeholder={t("Find a file")}
          spellCheck={false}
          value={filter.query}
          onChange={(event) => setFilter({ query: event.target.value })}
          {...keys}
        />
        <Checkbox
          aria-label={t("Deleted files only")}
          checked={filter.kind === "deleted"}
          onChange={(event) => setFilter({ kind: event.target.checked ? "deleted" : "all" })}
        >
          {t("Deleted files only")}
        </Checkbox>
      </div>
      <Failed failure={failure} />
      {!files && !failure && <Spinner />}
      {files && found.length === 0 && <p className="empty">{explainEmpty(typed, filter.kind)}</p>}
      {found.length > 0 && (
        <ListBox
          id={LIST}
          className="grow"
          aria-label={t("Files")}
          items={found}
          chosen={chosen}
          onChoose={open}
          {...keys}
        >
          {({ path, at, deleted }) => (
            <>
              <Literal className="wrap" text={path} />
              {deleted && <span className="tag">{t("deleted")}</span>}
              <span className="grow" />
              <span className="dim small fixed">{moment(at)}</span>
            </>
          )}
        </ListBox>
      )}
    </>
  );
}

export function matching(files: HistoryFile[], { query, kind }: Filter): HistoryFile[] {
  const words = query.toLowerCase().split(/\s+/);
  return files.filter(
    ({ path, deleted }) => (deleted || kind === "all") && words.every((word) => path.toLowerCase().includes(word)),
  );
}

function explainEmpty(typed: string, kind: Filter["kind"]): string {
  if (typed !== "") return t("Nothing matches. Enter looks up this exact path.");
  return kind === "deleted" ? t("No deleted file has a history.") : t("No file has a history yet.");
}
