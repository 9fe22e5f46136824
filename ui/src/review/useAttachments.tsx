import { useMemo } from "react";
import type { ReviewFile, ReviewScope } from "../api";
import { useChat } from "../chat/store";
import { parseFindings } from "./findings";
import type { Line } from "./lines";
import { CommentRow, CorrectionRow, FindingRow } from "./RemarkRow";
import { useRemarks } from "./remarks";
import { isReviewCall } from "./request";
import { useMarks } from "./saved";

/** What hangs on the lines: the user's remarks, and the findings of the chat's last `/review`. */
export function useAttachments(scope: ReviewScope, files: ReviewFile[]) {
  const remarks = useRemarks();
  const [dismissed, dismiss] = useMarks("dismissed");
  const display = useChat((chat) => chat.view.rows.findLast(isReviewCall)?.result?.display);
  const findings = useMemo(() => {
    if (display?.type !== "task") return [];
    const versions = new Map(files.map(({ path, version }) => [path, version]));
    const named = parseFindings(display.report, new Set(versions.keys())).map((finding, at) => ({
      ...finding,
      id: `${display.chatId}:${at}`,
      version: versions.get(finding.path),
    }));
    return named.filter(({ id }) => !dismissed.has(id));
  }, [display, files, dismissed]);
  const attachments = useMemo(() => [...findings, ...remarks], [findings, remarks]);

  const draw = (id: string, line: Line | null) => {
    const found = attachments.find((attachment) => attachment.id === id);
    if (!found) return null;
    if (!("kind" in found)) return <FindingRow finding={found} line={line} onDismiss={() => dismiss(id, true)} />;
    if (found.kind === "comment") return <CommentRow remark={found} line={line} />;
    return <CorrectionRow remark={found} line={line} scope={scope} />;
  };
  return { attachments, draw };
}
