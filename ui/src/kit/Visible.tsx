import type { ReactNode } from "react";

/** Characters that show as nothing, pass for a space, or reorder the text around them. */
const HIDDEN = /(?![\n\t ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

/** Text that the user must be able to trust, such as a command: hidden characters are spelled out. */
export function Visible({ text }: { text: string }) {
  const parts: ReactNode[] = [];
  let from = 0;
  for (const { 0: character, index } of text.matchAll(HIDDEN)) {
    const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    parts.push(text.slice(from, index), <span key={index} className="hidden-character">{`U+${code}`}</span>);
    from = index + character.length;
  }
  return [...parts, text.slice(from)];
}

/** Keeps its characters in their stored order: right-to-left letters would otherwise swap the words between them. */
export function Literal({ text, className }: { text: string; className?: string }) {
  return (
    <code className={className}>
      <bdo dir="ltr">
        <Visible text={text} />
      </bdo>
    </code>
  );
}
