import type { Anchor } from "./anchors";

export type Finding = Anchor & { text: string };

const LIST_MARK = /^\s*(?:[-*+•]|\d+[.)]|#+)\s+/;
/** `PATH:LINE: text`. The place may be bold or code, and may be a range of lines. */
const FINDING = /^[`*]*([^:`*]+?)[`*]*:(\d+)(?:[-–:]\d+)?[`*]*(?::|\s+[-–—]\s|：)[`*]*?\s*(.*)$/;

/** `paths` are the files under review. Only they may have a blank in their name, which tells a finding from prose. */
export function parseFindings(report: string, paths: Set<string>): Finding[] {
  const findings: Finding[] = [];
  let open: Finding | null = null;
  let isAfterGap = false;
  for (const line of report.split("\n")) {
    const [, written = "", number, text = ""] = FINDING.exec(line.replace(LIST_MARK, "").trim()) ?? [];
    const path = written.replace(/^\.\//, "");
    if (number && (paths.has(path) || !path.includes(" "))) {
      open = { path, side: "new", line: Number(number), text: text.replace(/^(\*\*|`)(\s+|$)/, "") };
      findings.push(open);
    } else if (isAfterGap && /^\S/.test(line) && open?.text) {
      open = null;
    } else if (open && line.trim()) {
      open.text = `${open.text}\n${line.trim()}`.trim();
    }
    isAfterGap = line.trim() === "";
  }
  return findings;
}
