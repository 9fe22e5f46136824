import "./commands.css";
import Anser from "anser";
import { memo, useState } from "react";
import { useFollow } from "../kit/follow";

/** Anser skips colour and cursor codes, but would show titles, links and character sets as text. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const OTHER_ESCAPES = /\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[()][0-9A-Z]|\x1b[=>78]|[\x00-\x08\x0e\x0f]/g;

/** A command's output as a terminal would leave it: coloured, and with only the last state of a progress line. */
export const Output = memo(function Output({ text, isLive }: { text: string; isLive?: boolean }) {
  const [isFollowing, setFollowing] = useState(true);
  const { scroller, content } = useFollow(setFollowing);
  const [shown, setShown] = useState(text);
  // Only the end of a long output is kept, so newer text would move the lines that the user has scrolled up to.
  if (text !== shown && (!isLive || isFollowing || text.startsWith(shown))) setShown(text);
  return (
    <div className="output scrolls" ref={scroller} tabIndex={0}>
      <div ref={content}>
        <Coloured text={shown} />
      </div>
    </div>
  );
});

const Coloured = memo(function Coloured({ text }: { text: string }) {
  const lines = text.replace(OTHER_ESCAPES, "").split("\n");
  const settled = lines.map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n");
  const pieces = Anser.ansiToJson(settled.trimEnd(), { use_classes: true, remove_empty: true });
  return (
    <pre>
      {pieces.map(({ content, fg, fg_truecolor, decorations }, at) => (
        <span
          // biome-ignore lint/suspicious/noArrayIndexKey: pieces have no identity and no state
          key={at}
          className={[fg?.replace("bright-", ""), decorations.includes("bold") ? "ansi-bold" : ""].join(" ")}
          style={{ color: exactColour(fg, fg_truecolor) }}
        >
          {content}
        </span>
      ))}
    </pre>
  );
});

/** The 16 named colours follow the theme. The others are mixed with its ink, to stay readable on any background. */
function exactColour(name: string | null, trueColour: string | null): string | undefined {
  const index = Number(name?.match(/^ansi-palette-(\d+)$/)?.[1]) - 16;
  const cube = [36, 6, 1].map((step) => (Math.floor(index / step) % 6) * 51).join(",");
  const rgb = name === "ansi-truecolor" ? trueColour : index < 216 && cube;
  return rgb ? `color-mix(in srgb, rgb(${rgb}) 65%, var(--ink))` : undefined;
}
