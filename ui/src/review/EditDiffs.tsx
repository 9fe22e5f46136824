import { t } from "i18next";
import { useMemo } from "react";
import { type Answer, type Approval, api, type FileDiff, type ReviewFile } from "../api";
import { useChat } from "../chat/store";
import type { Row } from "../chat/transcript";
import { Visible } from "../kit/Visible";
import { DiffList } from "./DiffList";
import { LayoutSwitch } from "./LayoutSwitch";
import { hunkIds, type Ticks, tickedIds } from "./ticks";
import { useRows } from "./useRows";

type Props = { approval: Approval; diffs: FileDiff[]; draft: Answer; onDraft: (draft: Answer) => void };

/** An edit that waits for approval. Its lines always wrap and none is hidden, so that all of it can be seen. */
export function EditDiffs({ approval, diffs, draft, onDraft }: Props) {
  const files = useMemo(() => diffs.map(asFile), [diffs]);
  const rows = useRows({ files, side: "old", loadText });
  const reason = useChat((chat) => (approval.task || chat.id !== approval.chatId ? null : reasonIn(chat.view.rows)));
  const refused = draft.refused ?? [];
  const ticks: Ticks = {
    of(file) {
      const parts = refused.filter(({ path }) => path === file.path);
      if (parts.length === 0) return "all";
      return hunkIds(file).filter((id) => parts.every(({ hunk }) => hunk && hunk !== id));
    },
    set(file, ticked) {
      const { path } = file;
      const taken = tickedIds(file, ticked);
      const hunks = hunkIds(file).filter((id) => !taken.includes(id));
      const parts = ticked !== "all" && taken.length === 0 ? [{ path }] : hunks.map((hunk) => ({ path, hunk }));
      const all = [...refused.filter((part) => part.path !== path), ...parts];
      onDraft({ ...draft, refused: all.length > 0 ? all : undefined });
    },
  };
  const hasParts = files.length > 1 || files.some((file) => hunkIds(file).length > 1);
  return (
    <div className="edit-diffs">
      <div className="card">
        <DiffList
          rows={rows}
          wraps
          ticks={hasParts ? ticks : undefined}
          fileActions={() => <LayoutSwitch name="isSplit" />}
        />
      </div>
      {reason && (
        <div className="scrolls small edit-reason" tabIndex={0}>
          <b>{t("The model's reason")}</b>
          <p className="dim wrap">
            <Visible text={reason} />
          </p>
        </div>
      )}
    </div>
  );
}

function reasonIn(rows: Row[]): string | null {
  const turn = rows.slice(rows.findLastIndex((row) => row.kind === "user") + 1);
  const lastOf = (kind: "text" | "reasoning") =>
    turn.map((row) => (row.kind === kind && "text" in row ? row.text.trim() : "")).findLast(Boolean);
  return lastOf("text") ?? lastOf("reasoning") ?? null;
}

async function loadText({ path }: ReviewFile): Promise<string[]> {
  const { content } = await api.fsReadFile({ path });
  return content.replace(/\r?\n$/, "").split(/\r?\n/);
}

function asFile(diff: FileDiff): ReviewFile {
  return {
    path: diff.path,
    renamedFrom: null,
    version: "",
    modes: null,
    review: { diff, keptHunks: [], conflict: null, imageBefore: null, imageAfter: null },
    changed: null,
    isIgnored: false,
    isOnDisk: false,
    isTooLarge: false,
    isDeferred: false,
  };
}
