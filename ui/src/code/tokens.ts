import { useEffect, useState } from "react";

export type Token = { content: string; color?: string };

/** Code that still streams in, or only scrolls past, is not worth colouring. */
export const SETTLE_MS = 60;
export const MAX_CHARACTERS = 40_000;

/** The tokens of each line. A line is one plain token until the highlighter has seen this very text. */
export function useTokens(lines: string[], language: string): Token[][] {
  const [coloured, setColoured] = useState<Token[][]>([]);
  const code = lines.join("\n");
  useEffect(() => {
    if (language === "" || code.length > MAX_CHARACTERS) return;
    const colour = async () => setColoured(await (await import("./highlighter")).highlight(code, language));
    // Plain text is a good enough result of any failure.
    const timer = setTimeout(() => colour().catch(console.warn), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [code, language]);
  return lines.map((content, at) => {
    const tokens = coloured[at];
    return tokens?.map((token) => token.content).join("") === content ? tokens : [{ content }];
  });
}

export function languageOf(path: string): string {
  return path.split(/[./]/).at(-1) ?? "";
}

/** Cuts tokens where a marked range starts or ends. */
export function markTokens(tokens: Token[], marks: [number, number][]) {
  const pieces: (Token & { start: number; marked: boolean })[] = [];
  let offset = 0;
  for (const { content, color } of tokens) {
    const end = offset + content.length;
    let start = offset;
    for (const cut of [...marks.flat().filter((at) => at > offset && at < end), end]) {
      const marked = marks.some(([from, to]) => from <= start && start < to);
      if (cut > start) pieces.push({ content: content.slice(start - offset, cut - offset), color, start, marked });
      start = cut;
    }
    offset = end;
  }
  return pieces;
}
