import { type ComponentProps, memo } from "react";
import ReactMarkdown, { type Components, type ExtraProps } from "react-markdown";
import remarkGfm from "remark-gfm";
import { api } from "../api";
import { FileLink, placeIn } from "../files/FileLink";
import { report } from "../kit/toast";
import { blocksOf, endsInCode } from "./blocks";
import { CodeBlock } from "./CodeBlock";

const COMPONENTS: Components = {
  a: Link,
  code: Inline,
  img: ({ alt, src }) => `![${alt ?? ""}](${src ?? ""})`,
  pre: Fenced,
};
const UNCOLOURED: Components = { ...COMPONENTS, pre: ({ node }) => <Fenced node={node} plain /> };
const PLUGINS = [remarkGfm];

/**
 * HTML and images show as their source text, so a reply can run and load nothing.
 * A `live` text may still grow. It is parsed block by block, so that a new piece costs only the last block.
 */
export function Markdown({ text, live }: { text: string; live?: boolean }) {
  return <div className="markdown">{live ? <Growing text={text} /> : <Parsed text={text} />}</div>;
}

function Growing({ text }: { text: string }) {
  return blocksOf(text).map((block, at, all) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: blocks are only added at the end
    <Parsed key={at} text={block} plain={at === all.length - 1 && endsInCode(block)} />
  ));
}

/** `plain`: code is not coloured, since each new piece would have all of it coloured again. */
const Parsed = memo(function Parsed({ text, plain }: { text: string; plain?: boolean }) {
  return (
    <ReactMarkdown remarkPlugins={PLUGINS} components={plain ? UNCOLOURED : COMPONENTS} urlTransform={(url) => url}>
      {text}
    </ReactMarkdown>
  );
});

export function Link({ href = "", children }: ComponentProps<"a">) {
  const place = placeIn(href);
  if (place) return <FileLink place={place}>{children}</FileLink>;
  if (!/^https?:\/\//i.test(href)) return <span title={href}>{children}</span>;
  return (
    <a
      href={href}
      title={href}
      onClick={(event) => {
        event.preventDefault();
        report(api.linkOpen({ url: href }));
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

function Fenced({ node, plain }: ExtraProps & { plain?: boolean }) {
  const code = node?.children[0];
  if (code?.type !== "element") return null;
  const text = code.children.map((child) => (child.type === "text" ? child.value : "")).join("");
  const language = plain ? "" : String(code.properties.className ?? "").replace("language-", "");
  return <CodeBlock code={text.replace(/\n$/, "")} language={language} />;
}
