const FENCE = /^\s*(?:[-*+] |\d+[.)] )?(`{3,}|~{3,})([^`]*)$/;
/** After an empty line, anything but a list item or an indented line starts afresh. */
const STARTS_A_BLOCK = /^(?![-*+](\s|$)|\d+([.)]|$))\S/;

/** Cuts Markdown into pieces that can be parsed alone. A link whose definition is in another piece stays text. */
export function blocksOf(text: string): string[] {
  const blocks: string[][] = [[]];
  let [open, afterGap] = ["", false];
  for (const line of text.split("\n")) {
    if (afterGap && STARTS_A_BLOCK.test(line)) blocks.push([]);
    blocks.at(-1)?.push(line);
    open = fenceAfter(open, line);
    afterGap = open === "" && line.trim() === "";
  }
  return blocks.map((lines) => lines.join("\n"));
}

export function endsInCode(text: string): boolean {
  return text.split("\n").reduce(fenceAfter, "") !== "";
}

/** The fence that is open after `line`, or nothing. */
function fenceAfter(open: string, line: string): string {
  const [, fence = "", info = ""] = FENCE.exec(line) ?? [];
  if (open === "") return fence;
  return fence.startsWith(open) && info.trim() === "" ? "" : open;
}
