import { t } from "i18next";
import { Check, ChevronDown, ChevronRight, File } from "lucide-react";
import { useMemo, useState } from "react";
import { VList } from "virtua";
import type { ReviewFile } from "../api";
import { toggle } from "../changes/choices";
import { Counts } from "../code/Diff";
import { Visible } from "../kit/Visible";
import { versionKey } from "./rows";
import { type Entry, entriesOf } from "./tree";

const INDENT_PX = 12;

type Props = { files: ReviewFile[]; viewed: Set<string>; current?: ReviewFile; onChoose: (file: ReviewFile) => void };

export function FileTree({ files, viewed, current, onChoose }: Props) {
  const [closed, setClosed] = useState<string[]>([]);
  const entries = useMemo(() => entriesOf(files, new Set(closed)), [files, closed]);
  const isViewed = (file: ReviewFile) => viewed.has(versionKey(file));

  const draw = (entry: Entry) => {
    const shared = { className: "row item", style: { paddingLeft: 8 + entry.depth * INDENT_PX } };
    const name = (
      <span className="grow clip" title={entry.name}>
        <Visible text={entry.name} />
      </span>
    );
    if ("file" in entry) {
      const { file } = entry;
      return (
        <button
          key={entry.key}
          type="button"
          {...shared}
          aria-current={file === current}
          onClick={() => onChoose(file)}
        >
          {isViewed(file) ? <Check className="good" role="img" aria-label={t("Viewed")} /> : <File className="dim" />}
          {name}
          <Counts diffs={[file.review.diff]} />
        </button>
      );
    }
    const isOpen = !closed.includes(entry.key);
    const fold = () => setClosed(toggle(closed, [entry.key], isOpen));
    return (
      <button key={entry.key} type="button" {...shared} aria-expanded={isOpen} onClick={fold}>
        {isOpen ? <ChevronDown /> : <ChevronRight />}
        {name}
        <span className="dim small">{entry.count}</span>
      </button>
    );
  };
  return (
    <section className="review-tree" aria-label={t("Tree of files")}>
      <p className="caption">
        {t("{{viewed}} of {{all}} viewed", { viewed: files.filter(isViewed).length, all: files.length })}
      </p>
      <VList className="grow" data={entries}>
        {draw}
      </VList>
    </section>
  );
}
