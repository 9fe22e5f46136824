import { type ComponentProps, memo, useEffect, useMemo, useState } from "react";
import ReactMarkdown, { type Components, type ExtraProps } from "react-markdown";
import remarkGfm from "remark-gfm";
import { api } from "../api";
import { FileLink, placeIn } from "../files/FileLink";
import { report } from "../kit/toast";
import { blocksOf } from "./blocks";
import { CodeBlock } from "./CodeBlock";

const COMPONENTS: Components = {
  a: Link,
  code: Inline,
  img: ({ alt, src }) => `![${alt ?? ""}](${src ?? ""})`,
  pre: Fenced,
};
const PLUGINS = [remarkGfm];
const REST_FACTOR = 4;
const MIN_REST_MS = 30;
const MAX_REST_MS = 1_000;

/**
 * HTML and images show as their source text, so a reply can run and load nothing.
 * A `live` text may still grow. It is parsed block by block, so that a new piece costs only the last block.
 */
export function Markdown({ text, live }: { text: string; live?: boolean }) {
  return <div className="markdown">{live ? <Growing text={text} /> : <Parsed text={text} />}</div>;
}

/** Rests after each drawing, for longer the longer that took, so that even a slow machine has time left for typing. */
function Growing({ text }: { text: string }) {
  const [shown, setShown] = useState(text);
  const [resting, setResting] = useState(false);
  const blocks = useMemo(() => blocksOf(shown), [shown]);
  useEffect(() => {
    if (resting || text === shown) return;
    const start = performance.now();
    const rest = () => {
      const ms = Math.min(MIN_REST_MS + (performance.now() - start) * REST_FACTOR, MAX_REST_MS);
      setTimeout(() => setResting(false), ms);
    };
    setShown(text);
    setResting(true);
    requestAnimationFrame(() => setTimeout(rest));
  }, [text, shown, resting]);
  // biome-ignore lint/suspicious/noArrayIndexKey: blocks are only added at the end
  return blocks.map((block, at) => <Parsed key={at} text={block} />);
}

const Parsed = memo(function Parsed({ text }: { text: string }) {
  return (
    <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS} urlTransform={(url) => url}>
      {text}
    </ReactMarkdown>
  );
});

function Link({ href = "", children }: ComponentProps<"a">) {
  const place = placeIn(href);
  if (place) return <FileLink place={place}>{children}</FileLink>;
  if (!/^https?:\/\//i.test(href)) return <span title={href}>{children}</span>;
  return (
    <a
      href={href}
      title={href}
      onClick={(event) => {
        event.preventDefault();
        report(api.openLink(href));
      }}
    >
      {children}
    </a>
  );
}

function Inline({ children }: ComponentProps<"code">) {
  const place = typeof children === "string" && placeIn(children);
  const code = <code>{children}</code>;
  return place ? <FileLink place={place}>{code}</FileLink> : code;
}

function Fenced({ node }: ExtraProps) {
  const code = node?.children[0];
  if (code?.type !== "element") return null;
  const text = code.children.map((child) => (child.type === "text" ? child.value : "")).join("");
  const language = String(code.properties.className ?? "").replace("language-", "");
  return <CodeBlock code={text.replace(/\n$/, "")} language={language} />;
}
