import { type ComponentProps, memo } from "react";
import ReactMarkdown, { type Components, type ExtraProps } from "react-markdown";
import remarkGfm from "remark-gfm";
import { api } from "../api";
import { report } from "../kit/toast";
import { CodeBlock } from "./CodeBlock";

const COMPONENTS: Components = {
  a: Link,
  img: ({ alt, src }) => `![${alt ?? ""}](${src ?? ""})`,
  pre: Fenced,
};
const PLUGINS = [remarkGfm];

/** HTML and images show as their source text, so a reply can run and load nothing. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS} urlTransform={(url) => url}>
        {text}
      </ReactMarkdown>
    </div>
  );
});

function Link({ href = "", children }: ComponentProps<"a">) {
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

function Fenced({ node }: ExtraProps) {
  const code = node?.children[0];
  if (code?.type !== "element") return null;
  const text = code.children.map((child) => (child.type === "text" ? child.value : "")).join("");
  const language = String(code.properties.className ?? "").replace("language-", "");
  return <CodeBlock code={text.replace(/\n$/, "")} language={language} />;
}
