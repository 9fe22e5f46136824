/** The page of Settings that lists each file that configures agents, and what Belay makes of it. */

import "./extensions.css";
import { t } from "i18next";
import { useState } from "react";
import { api, type Found as FoundFile, type FoundState } from "../api";
import { useApp } from "../app/store";
import { useLoad } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { withTilde } from "../kit/format";
import { Literal } from "../kit/Visible";
import { translate } from "../locales/backend";
import { useShownHome } from "../remote/store";
import { describeKind } from "./kinds";
import { TakeOver } from "./TakeOver";
import { FolderTrust } from "./Trust";

/** Of a kind's files that are in use with nothing to say. */
const MAX_PLAIN_ROWS = 8;

export function Found() {
  const state = useApp((app) => app.state);
  const { value: files = [], failure } = useLoad(api.foundList, [state]);
  const kinds = [...new Set(files.map(({ kind }) => kind))];
  return (
    <>
      <p className="dim">
        {t("The files that set up agents here, also those for other agents, and what Belay makes of each.")}
      </p>
      <FolderTrust />
      <TakeOver />
      <Failed failure={failure} />
      {kinds.map((kind) => (
        <Group key={kind} title={describeKind(kind)} files={files.filter((file) => file.kind === kind)} />
      ))}
    </>
  );
}

function Group({ title, files }: { title: string; files: FoundFile[] }) {
  const [showsAll, setShowsAll] = useState(false);
  const plain = files.filter(({ notes }) => notes.length === 0);
  const hidden = new Set(showsAll ? [] : plain.slice(MAX_PLAIN_ROWS));
  return (
    <section className="card" aria-label={title}>
      <div className="row card-head">
        <b className="grow">{title}</b>
        {hidden.size > 0 && (
          <Button onClick={() => setShowsAll(true)}>{t("Show all {{number}}", { number: files.length })}</Button>
        )}
      </div>
      {files.map((file, at) =>
        // biome-ignore lint/suspicious/noArrayIndexKey: two plugins can share a file, and the list is replaced whole
        hidden.has(file) ? null : <Row key={at} file={file} />,
      )}
    </section>
  );
}

function Row({ file: { path, kind, state, name, notes } }: { file: FoundFile }) {
  const home = useShownHome();
  const states: Record<FoundState, [string, string]> = {
    inUse: [t("In use"), "tag good"],
    onDemand: [t("On demand"), "tag"],
    waitsForTrust: [t("Waits for trust"), "warning"],
    notUsed: [t("Not used"), "tag"],
    notUnderstood: [t("Not understood"), "tag bad"],
  };
  const [label, look] = states[state];
  return (
    <div className="card-row found">
      <div className="row">
        <Literal className="grow wrap" text={withTilde(path, home)} />
        {name && <Literal className="clip dim" text={kind === "command" ? `/${name}` : name} />}
        <span className={look}>{label}</span>
      </div>
      {[...new Set(notes.map(({ notice, text }) => translate(notice, text)))].map((note) => (
        <p key={note} className="small dim wrap">
          {note}
        </p>
      ))}
    </div>
  );
}
