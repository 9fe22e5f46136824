import { useMemo, useState } from "react";
import type { ReviewFile } from "../api";
import { report } from "../kit/toast";
import type { Context, Range } from "./gaps";
import { useDiffLayout } from "./layout";
import type { Side } from "./lines";
import { type Attachment, buildRows, fileKey, versionKey } from "./rows";

type Source = {
  files: ReviewFile[];
  /** The side of a file whose lines `loadText` gives. */
  side: Side;
  loadText: (file: ReviewFile) => Promise<string[]>;
  hidesSpace?: boolean;
  attachments?: Attachment[];
  /** By `versionKey`. They are folded until the user unfolds them. */
  viewed?: Set<string>;
};

const NONE: Attachment[] = [];

export type Rows = ReturnType<typeof useRows>;

/** The rows of a list of diffs, and what the user has folded and opened in it. */
export function useRows({ files, side, loadText, hidesSpace = false, attachments = NONE, viewed }: Source) {
  const isSplit = useDiffLayout((layout) => layout.isSplit);
  const [contexts, setContexts] = useState(new Map<string, Context>());
  const [chosen, setChosen] = useState(new Map<string, boolean>());
  const folded = useMemo(() => {
    const startsFolded = (file: ReviewFile) => viewed?.has(versionKey(file)) || file.changed?.generated;
    return new Set(files.filter((file) => chosen.get(versionKey(file)) ?? startsFolded(file)).map(fileKey));
  }, [files, viewed, chosen]);
  const rows = useMemo(
    () => buildRows(files, { isSplit, hidesSpace, side, contexts, folded, attachments }),
    [files, isSplit, hidesSpace, side, contexts, folded, attachments],
  );

  const open = async (file: ReviewFile, range: Range) => {
    const key = versionKey(file);
    const text = contexts.get(key)?.text ?? (await loadText(file));
    setContexts((all) => new Map(all).set(key, { text, opened: [...(all.get(key)?.opened ?? []), range] }));
  };
  return {
    rows,
    isFolded: (file: ReviewFile) => folded.has(fileKey(file)),
    setFolded: (file: ReviewFile, isFolded: boolean) =>
      setChosen((all) => new Map(all).set(versionKey(file), isFolded)),
    open: (file: ReviewFile, range: Range) => report(open(file, range)),
  };
}
