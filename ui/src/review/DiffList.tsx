import "../changes/changes.css";
import "./diffs.css";
import { t } from "i18next";
import { type ReactNode, type RefObject, useEffect, useMemo, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import type { Hunk, ReviewFile } from "../api";
import { FileHeader } from "./FileHeader";
import { Gap } from "./Gap";
import { LineCell, type OnRemark } from "./LineCell";
import { useDiffLayout } from "./layout";
import type { Line } from "./lines";
import { linesIn, type Row } from "./rows";
import { Summary } from "./Summary";
import { HunkTick } from "./Tick";
import type { Ticks } from "./ticks";
import type { Rows } from "./useRows";

const LINE_HEIGHT = 20;
const TAB_COLUMNS = 4;

type Props = {
  rows: Rows;
  handle?: RefObject<VirtualizerHandle | null>;
  wraps: boolean;
  ticks?: Ticks;
  /** The key of a hunk's row. */
  selected?: string | null;
  onSelect?: (key: string) => void;
  /** Hears which file is at the top. */
  onFile?: (file: ReviewFile | null) => void;
  onRemark?: OnRemark;
  onLoad?: (file: ReviewFile) => Promise<unknown>;
  fileActions?: (file: ReviewFile) => ReactNode;
  hunkActions?: (file: ReviewFile, hunk: Hunk) => ReactNode;
  attachment?: (id: string, line: Line | null) => ReactNode;
};

/** The diffs of many files as one list, of which only the rows near the view are drawn. */
export function DiffList(props: Props) {
  const { rows } = props.rows;
  const { wraps, onFile } = props;
  const ownHandle = useRef<VirtualizerHandle>(null);
  const handle = props.handle ?? ownHandle;
  const root = useRef<HTMLDivElement>(null);
  const sideways = useRef<HTMLDivElement>(null);
  const isSplit = useDiffLayout((layout) => layout.isSplit);
  const [top, setTop] = useState<number | null>(null);
  const topFile = (top !== null && rows[top]?.file) || null;
  useEffect(() => onFile?.(topFile), [onFile, topFile]);
  const columns = useMemo(() => (wraps ? 0 : widestLine(rows)), [wraps, rows]);
  const shift = (pixels: number) => root.current?.style.setProperty("--shift", `${-pixels}px`);

  return (
    <div ref={root} className="diff-list" data-wraps={wraps} data-split={isSplit}>
      {topFile && (
        <div className="pinned">
          <Header file={topFile} {...props} />
        </div>
      )}
      <section
        className="diffs diff-rows"
        aria-label={t("Changes")}
        tabIndex={0}
        onWheel={(event) => sideways.current?.scrollBy(event.deltaX, 0)}
      >
        <Virtualizer
          ref={handle}
          data={rows}
          itemSize={LINE_HEIGHT}
          onScroll={(offset) => setTop(offset > 0 ? (handle.current?.findItemIndex(offset + 1) ?? null) : null)}
        >
          {(row) => <RowView key={row.key} row={row} {...props} />}
        </Virtualizer>
      </section>
      {/* One bar moves the code of both sides, and leaves the numbers and the headers where they are. */}
      <div
        ref={sideways}
        className="mono sideways"
        tabIndex={0}
        onScroll={(event) => shift(event.currentTarget.scrollLeft)}
      >
        <div style={{ width: `calc(${columns}ch + var(--beside-code))` }} />
      </div>
    </div>
  );
}

function RowView({ row, ...props }: Props & { row: Row }): ReactNode {
  const { onRemark } = props;
  switch (row.type) {
    case "file":
      return <Header file={row.file} {...props} />;
    case "summary":
      return <Summary file={row.file} onLoad={props.onLoad} />;
    case "gap":
      return <Gap range={row.range} onOpen={(range) => props.rows.open(row.file, range)} />;
    case "hunk":
      return <HunkHeader row={row} {...props} />;
    case "line":
      return <LineCell file={row.file} line={row.line} onRemark={onRemark} />;
    case "pair": {
      const [left, right] = row.pair;
      const absent = <div className="diff-line review-line absent" />;
      return (
        <div className="review-pair">
          {left ? <LineCell file={row.file} line={left} side="old" onRemark={onRemark} /> : absent}
          {right ? <LineCell file={row.file} line={right} side="new" onRemark={onRemark} /> : absent}
        </div>
      );
    }
    case "attachment":
      return props.attachment?.(row.id, row.line);
  }
}

function Header({ file, rows, ticks, fileActions }: Props & { file: ReviewFile }) {
  const isFolded = rows.isFolded(file);
  return (
    <FileHeader file={file} ticks={ticks} isFolded={isFolded} onFold={() => rows.setFolded(file, !isFolded)}>
      {fileActions?.(file)}
    </FileHeader>
  );
}

function HunkHeader({ row, ticks, selected, onSelect, hunkActions }: Props & { row: Extract<Row, { type: "hunk" }> }) {
  const { key, file, hunk, isHidden } = row;
  const title = (
    <>
      <span className="mono fixed">{t("line {{number}}", { number: hunk.newStart })}</span>
      {isHidden && <span className="clip small">{t("Hidden, since only white space changed.")}</span>}
    </>
  );
  return (
    <div className="row review-hunk" data-selected={key === selected}>
      <HunkTick file={file} hunk={hunk} ticks={ticks} />
      {onSelect ? (
        <button type="button" className="row grow dim" aria-current={key === selected} onClick={() => onSelect(key)}>
          {title}
        </button>
      ) : (
        <span className="row grow dim">{title}</span>
      )}
      {hunkActions?.(file, hunk)}
    </div>
  );
}

/** In columns, and rather too many than too few: any character beyond ASCII counts as two. */
function widestLine(rows: Row[]): number {
  let widest = 0;
  for (const { text } of rows.flatMap(linesIn)) {
    const spread = text.replaceAll("\t", " ".repeat(TAB_COLUMNS)).replace(/[^ -~]/g, "  ");
    widest = Math.max(widest, spread.length);
  }
  return widest;
}
