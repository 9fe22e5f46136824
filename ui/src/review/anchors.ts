import type { Line, Side } from "./lines";

/** The line that something was written about. With a `quote`, it follows that text once the file has a new version. */
export type Anchor = { path: string; side: Side; line: number; quote?: string; version?: string };

export function findLine(anchor: Anchor, lines: Line[], version: string): Line | null {
  const { side, line, quote } = anchor;
  // A line that is only out of sight must not be taken for another that reads alike.
  const mayHaveMoved = quote !== undefined && anchor.version !== version;
  let nearest: Line | null = null;
  let least = Infinity;
  for (const candidate of lines) {
    const number = candidate[side];
    if (number === null) continue;
    const fits = mayHaveMoved ? candidate.text === quote : number === line;
    const distance = Math.abs(number - line);
    if (fits && distance < least) {
      nearest = candidate;
      least = distance;
    }
  }
  return nearest;
}
