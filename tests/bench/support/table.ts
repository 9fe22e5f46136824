/** Belay beside its peers, as one Markdown table. */

import { shown } from "./figures";

export type Figure = { what: string; value: number; unit: string };
/** A peer's figures, and Belay's from just before. Both lists are in the same order. */
export type Comparison = { peer: string; ours: Figure[]; theirs: Figure[] };

const line = (cells: string[]) => `| ${cells.join(" | ")} |\n`;
const number = (value: number) => (value < 1_000 ? shown(value) : Math.round(value).toLocaleString("en"));

export function table(comparisons: Comparison[]) {
  const heads = ["", "Belay", ...comparisons.map(({ peer }) => peer)];
  const rows = comparisons[0].ours.map((_, at) => row(comparisons, at));
  return [heads, heads.map(() => "---"), ...rows].map(line).join("");
}

/** The ratio to the best peer is bold. */
function row(comparisons: Comparison[], at: number) {
  const { what, unit } = comparisons[0].ours[at];
  const ours = comparisons.map((comparison) => comparison.ours[at].value);
  const theirs = comparisons.map((comparison) => comparison.theirs[at].value);
  const range = new Set([Math.min(...ours), Math.max(...ours)].map(number));
  const cells = theirs.map((value, peer) => {
    const ratio = (ours[peer] / value).toPrecision(2);
    return `${number(value)} ${unit}: ${value === Math.min(...theirs) ? `**${ratio}**` : ratio}`;
  });
  return [what, `${[...range].join(" to ")} ${unit}`, ...cells];
}
