import { t } from "i18next";
import { ArrowLeft, AtSign, ExternalLink } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { VList, type VListHandle } from "virtua";
import { api } from "../api";
import { errorsAt, LineErrors, useProblems } from "../code/problems";
import { languageOf, useTokens } from "../code/tokens";
import { attach } from "../composer/attachments";
import { HistoryButton } from "../history/HistoryButton";
import { useLoad } from "../kit/async";
import { IconButton } from "../kit/Button";
import { Callout, Failed } from "../kit/Callout";
import { Spinner } from "../kit/Spinner";
import { report } from "../kit/toast";
import { Literal } from "../kit/Visible";
import { useShownHost } from "../remote/store";
import { cellsOf } from "./cells";
import { EncodingMenu } from "./Encoding";
import { Notebook } from "./Notebook";
import { type Place, parentsOf, showFile, useFiles, useWatch } from "./store";

const IMAGE = /\.(png|jpe?g|gif|webp|bmp)$/i;
/** A minified file's one line would take seconds to lay out. */
const MAX_LINE = 5_000;

export function Viewer({ place }: { place: Place }) {
  const { path } = place;
  const isImage = IMAGE.test(path);
  const hasEditor = useShownHost() === null;
  const revision = useWatch([parentsOf(path).at(-1) ?? "."]);
  const read = async () => (isImage ? (await api.fsReadImage({ path })).url : (await api.fsReadFile({ path })).content);
  const { value, failure, reload } = useLoad(read, [path, revision]);
  const cells = useMemo(() => (value && path.endsWith(".ipynb") ? cellsOf(value) : null), [path, value]);
  return (
    <>
      <div className="row files-bar">
        <IconButton
          icon={ArrowLeft}
          label={t("Back to the files")}
          autoFocus={useFiles.getState().opened === path}
          onClick={() => showFile(null)}
        />
        <Literal className="grow wrap" text={path} />
        {!isImage && <EncodingMenu path={path} revision={revision} onChange={reload} />}
        <HistoryButton path={path} />
        <IconButton
          icon={AtSign}
          label={t("Mention in the message")}
          onClick={() => report(attach([{ type: "path", path }]))}
        />
        {!isImage && hasEditor && (
          <IconButton
            icon={ExternalLink}
            label={t("Open in the editor")}
            onClick={() => report(api.fsOpen({ path, line: place.line }))}
          />
        )}
      </div>
      {value === undefined ? (
        <div className="viewed">{failure ? <Failed failure={failure} /> : <Spinner />}</div>
      ) : isImage ? (
        <Picture key={value} url={value} path={path} />
      ) : cells ? (
        <Notebook cells={cells} />
      ) : value === "" ? (
        <p className="empty">{t("This file is empty.")}</p>
      ) : (
        <Text text={value} place={place} revision={revision} />
      )}
    </>
  );
}

function Picture({ url, path }: { url: string; path: string }) {
  const [isDamaged, setDamaged] = useState(false);
  return (
    <div className="viewed scrolls">
      {isDamaged ? (
        <Callout
          failed
          text={t("{{path}} is damaged, and can't be shown. Its history may have a whole version.", { path })}
        />
      ) : (
        <img src={url} alt={path} onError={() => setDamaged(true)} />
      )}
    </div>
  );
}

function Text({ text, place, revision }: { text: string; place: Place; revision: number }) {
  const problems = useProblems(place.path, String(revision));
  const lines = useMemo(() => {
    const all = text.replace(/\r?\n$/, "").split(/\r\n?|\n/);
    return all.map((line) => (line.length > MAX_LINE ? `${line.slice(0, MAX_LINE)}…` : line));
  }, [text]);
  const tokens = useTokens(lines, languageOf(place.path));
  const list = useRef<VListHandle>(null);
  useEffect(() => {
    if (place.line) list.current?.scrollToIndex(place.line - 1, { align: "center" });
  }, [place]);
  return (
    <VList ref={list} className="source grow mono" data={tokens} tabIndex={0} role="region" aria-label={place.path}>
      {(line, at) => (
        <div key={at} className="source-line" aria-current={at + 1 === place.line || undefined}>
          <LineNumber path={place.path} line={at + 1} digits={String(lines.length).length} />
          <pre className="grow">
            {line.map(({ content, color }, piece) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: tokens have no identity and no state
              <span key={piece} style={{ color }}>
                {content}
              </span>
            ))}
            <LineErrors errors={errorsAt(problems, at + 1, lines[at] ?? "")} />
          </pre>
        </div>
      )}
    </VList>
  );
}

/** It opens the editor there, which has only the files of this machine. */
function LineNumber({ path, line, digits }: { path: string; line: number; digits: number }) {
  const hasEditor = useShownHost() === null;
  const look = { className: "dim", style: { width: `${digits}ch` }, "data-number": line };
  if (!hasEditor) return <span {...look} />;
  const label = t("Open line {{line}} in the editor", { line });
  return (
    <button
      type="button"
      {...look}
      tabIndex={-1}
      title={label}
      aria-label={label}
      onClick={() => report(api.fsOpen({ path, line }))}
    />
  );
}
