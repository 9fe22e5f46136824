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
    const [, fence = "", info = ""] = FENCE.exec(line) ?? [];
    if (open === "") open = fence;
    else if (fence.startsWith(open) && info.trim() === "") open = "";
    afterGap = open === "" && line.trim() === "";
  }
  return blocks.map((lines) => lines.join("\n"));
}
