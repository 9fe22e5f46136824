import { t } from "i18next";
import { useLayoutEffect, useRef, useState } from "react";
import type { VirtualizerHandle } from "virtua";
import { api, type ReviewFile, type ReviewScope } from "../api";
import { Checkbox } from "../kit/Field";
import { DiffList } from "./DiffList";
import { FileTree } from "./FileTree";
import { useKeys } from "./keys";
import { useDiffLayout } from "./layout";
import { remarkOnLine } from "./remarks";
import { fileKey, type Row, versionKey } from "./rows";
import { useMarks } from "./saved";
import type { Ticks } from "./ticks";
import { useAttachments } from "./useAttachments";
import type { FileVerdicts } from "./useFileVerdicts";
import { useRows } from "./useRows";
import { FileButtons, HunkButtons } from "./VerdictButtons";

/** The header that stays on top covers this much of the list. */
const PINNED_PX = 37;

type Props = {
  scope: ReviewScope;
  files: ReviewFile[];
  verdicts: FileVerdicts;
  ticks?: Ticks;
  onLoad: (file: ReviewFile) => Promise<unknown>;
  /** Shown when there is no file. */
  empty: string;
};

/** The tree and the list, and the keys that move through them. */
export function Files({ scope, files, verdicts, ticks, onLoad, empty }: Props) {
  const { wraps, hidesSpace, hasTree } = useDiffLayout();
  const [viewed, mark] = useMarks("viewed");
  const { attachments, draw } = useAttachments(scope, files);
  const loadText = ({ path }: ReviewFile) => api.reviewLines({ scope, path });
  const list = useRows({ files, side: "new", loadText, hidesSpace, attachments, viewed });
  const { rows } = list;
  const handle = useRef<VirtualizerHandle>(null);
  const [selected, setSelected] = useState<string | null>(null);
  const [topFile, setTopFile] = useState<ReviewFile | null>(null);
  // The last files can't scroll to the top, so a file that was chosen is current until the list moves on.
  const [chosen, setChosen] = useState<{ key: string } | null>(null);
  const current = files.find((file) => fileKey(file) === chosen?.key) ?? topFile ?? files[0];

  // biome-ignore lint/correctness/useExhaustiveDependencies: it scrolls once, when the rows have folded
  useLayoutEffect(() => {
    const index = rows.findIndex((row) => row.key === chosen?.key);
    if (index >= 0 && selected === null) handle.current?.scrollToIndex(index);
  }, [chosen]);
  const goTo = (file: ReviewFile) => {
    setSelected(null);
    setChosen({ key: fileKey(file) });
  };
  const select = (key: string) => {
    const file = rows.find((row) => row.key === key)?.file;
    setSelected(key);
    setChosen(file ? { key: fileKey(file) } : null);
  };
  const setViewed = (file: ReviewFile, isViewed: boolean) => {
    mark(versionKey(file), isViewed);
    list.setFolded(file, isViewed);
    if (file === topFile) goTo(file);
  };

  const visibleRange = () => {
    const { scrollOffset = 0, viewportSize = 0 } = handle.current ?? {};
    const indexAt = (offset: number) => handle.current?.findItemIndex(offset) ?? 0;
    return { first: indexAt(scrollOffset), last: indexAt(scrollOffset + viewportSize) };
  };
  /** A selection that has scrolled out of view counts as none. */
  const selectedIndex = () => {
    const index = rows.findIndex((row) => row.key === selected);
    const { first, last } = visibleRange();
    return index >= first && index <= last ? index : null;
  };
  const step = (isForward: boolean) => {
    const from = selectedIndex() ?? visibleRange().first;
    const isHunk = (row: Row, at: number) => row.type === "hunk" && (isForward ? at > from : at < from);
    const index = isForward ? rows.findIndex(isHunk) : rows.findLastIndex(isHunk);
    const row = rows[index];
    if (!row) return;
    select(row.key);
    handle.current?.scrollToIndex(index, { offset: -PINNED_PX });
  };
  const judge = (verdict: "keep" | "revert") => {
    const row = rows[selectedIndex() ?? -1];
    if (row?.type === "hunk") verdicts[verdict](row.file, row.hunk);
  };
  const toggleViewed = () => {
    if (!current) return;
    const isViewed = !viewed.has(versionKey(current));
    setViewed(current, isViewed);
    goTo((isViewed && files[files.indexOf(current) + 1]) || current);
  };
  useKeys({
    j: () => step(true),
    k: () => step(false),
    y: () => judge("keep"),
    x: () => judge("revert"),
    v: toggleViewed,
  });

  const fileActions = (file: ReviewFile) => (
    <>
      <FileButtons file={file} verdicts={verdicts} />
      <span className="small fixed">
        <Checkbox checked={viewed.has(versionKey(file))} onChange={(event) => setViewed(file, event.target.checked)}>
          {t("Viewed")}
        </Checkbox>
      </span>
    </>
  );
  return (
    <div className="review-body" onWheel={() => setChosen(null)}>
      {hasTree && files.length > 0 && <FileTree files={files} viewed={viewed} current={current} onChoose={goTo} />}
      {rows.length === 0 ? (
        <p className="empty">{empty}</p>
      ) : (
        <DiffList
          rows={list}
          handle={handle}
          wraps={wraps}
          ticks={ticks}
          selected={selected}
          onSelect={select}
          onFile={setTopFile}
          onRemark={remarkOnLine}
          onLoad={onLoad}
          fileActions={fileActions}
          hunkActions={(file, hunk) => <HunkButtons file={file} hunk={hunk} verdicts={verdicts} />}
          attachment={draw}
        />
      )}
    </div>
  );
}
