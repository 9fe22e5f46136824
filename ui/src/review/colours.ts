import { useEffect, useState } from "react";
import { MAX_CHARACTERS, SETTLE_MS, type Token } from "../code/tokens";
import type { Line } from "./lines";

const started = new WeakMap<string[], Promise<unknown>>();
const coloured = new WeakMap<string[], Token[][]>();

/** Each line is a row of its own, so the rows of a piece share one run of the highlighter. */
export function useLineTokens({ text, piece, inPiece }: Line, language: string): Token[] {
  const [last, setLast] = useState<Token[]>();
  useEffect(() => {
    const show = () => setLast(coloured.get(piece)?.[inPiece]);
    if (coloured.has(piece)) return show();
    const timer = setTimeout(() => colour(piece, language).then(show), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [piece, inPiece, language]);
  const tokens = coloured.get(piece)?.[inPiece] ?? last;
  return tokens?.map((token) => token.content).join("") === text ? tokens : [{ content: text }];
}

function colour(piece: string[], language: string): Promise<unknown> {
  const run = async () => {
    const code = piece.join("\n");
    if (code.length > MAX_CHARACTERS) return;
    const { highlight } = await import("../code/highlighter");
    coloured.set(piece, await highlight(code, language));
  };
  // Plain text is a good enough result of any failure.
  const work = started.get(piece) ?? run().catch(console.warn);
  started.set(piece, work);
  return work;
}
