import { t } from "i18next";
import { VList } from "virtua";
import { CodeBlock } from "../code/CodeBlock";
import { Markdown } from "../code/Markdown";
import { Output } from "../commands/Output";
import type { Cell } from "./cells";

const MAX_OUTPUT = 32_000;

export function Notebook({ cells }: { cells: Cell[] }) {
  return (
    <VList className="grow" data={cells} tabIndex={0} role="region" aria-label={t("Notebook")}>
      {({ kind, source, language, outputs }, at) => (
        <div key={at} className="viewed">
          {kind === "markdown" ? (
            <Markdown text={source} />
          ) : (
            <CodeBlock code={source} language={kind === "code" ? language : ""} />
          )}
          {outputs.map(({ text, image }, index) =>
            // biome-ignore lint/suspicious/noArrayIndexKey: outputs have no identity
            image ? <img key={index} src={image} alt={text} /> : <Output key={index} text={text.slice(-MAX_OUTPUT)} />,
          )}
        </div>
      )}
    </VList>
  );
}
