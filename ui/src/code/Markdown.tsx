import { type ComponentProps, memo, useEffect, useRef, useState } from "react";
import ReactMarkdown, { type Components, type ExtraProps } from "react-markdown";
import remarkGfm from "remark-gfm";
import { api } from "../api";
import { FileLink, placeIn } from "../files/FileLink";
import { report } from "../kit/toast";
import { CodeBlock } from "./CodeBlock";

const COMPONENTS: Components = {
  a: Link,
  code: Inline,
  img: ({ alt, src }) => `![${alt ?? ""}](${src ?? ""})`,
  pre: Fenced,
};
const PLUGINS = [remarkGfm];
const MIN_PACED = 2_000;
const CHARACTERS_A_MS = 40;
const MAX_LAG_MS = 1_000;

/** HTML and images show as their source text, so a reply can run and load nothing. */
export function Markdown({ text }: { text: string }) {
  return <Parsed text={usePaced(text)} />;
}

/** Each new piece means parsing the whole text again, so a long text that streams in is drawn less often. */
function usePaced(text: string): string {
  const [shown, setShown] = useState(text);
  const drawnAt = useRef(0);
  useEffect(() => {
    const draw = () => {
      drawnAt.current = performance.now();
      setShown(text);
    };
    const timer = setTimeout(
      draw,
      drawnAt.current + Math.min(text.length / CHARACTERS_A_MS, MAX_LAG_MS) - performance.now(),
    );
    return () => clearTimeout(timer);
  }, [text]);
  return text.length > MIN_PACED && text.startsWith(shown) ? shown : text;
}

const Parsed = memo(function Parsed({ text }: { text: string }) {
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS} urlTransform={(url) => url}>
        {text}
      </ReactMarkdown>
    </div>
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
