import "./files.css";
import { t } from "i18next";
import { FileClock, FilePlus, FolderPlus } from "lucide-react";
import { type FormEvent, useState } from "react";
import { api, type ChangedFile, type Failure } from "../api";
import { shownFolder, useApp } from "../app/store";
import { showFilesWithHistory } from "../history/store";
import { useAction } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { draftKey, useDraft } from "../kit/drafts";
import { parentsOf, showFile, useFiles } from "./store";
import { Tree } from "./Tree";
import { Viewer } from "./Viewer";

type Kind = "file" | "folder";

export function Files({ changed }: { changed: ChangedFile[] }) {
  const name = useApp((app) => app.state?.workspace?.name);
  const viewed = useFiles((files) => files.viewed);
  const [making, setMaking] = useState<Kind | null>(null);
  if (viewed) return <Viewer key={viewed.path} place={viewed} />;
  return (
    <>
      <div className="row files-bar">
        <span className="grow clip dim">{name}</span>
        <IconButton icon={FileClock} label={t("File history")} onClick={() => showFilesWithHistory("all")} />
        <IconButton icon={FilePlus} label={t("New file")} onClick={() => setMaking("file")} />
        <IconButton icon={FolderPlus} label={t("New folder")} onClick={() => setMaking("folder")} />
      </div>
      {making && <NewEntry key={making} kind={making} onDone={() => setMaking(null)} />}
      <Tree changed={changed} />
    </>
  );
}

function NewEntry({ kind, onDone }: { kind: Kind; onDone: () => void }) {
  const workspace = useApp((app) => app.state?.workspace?.path);
  const [path, setPath] = useDraft(draftKey(workspace, `new ${kind}`));
  const making = useAction();
  const submit = (event: FormEvent) => {
    event.preventDefault();
    making.run(() =>
      make(kind, path.trim())
        .then(() => setPath(""))
        .then(onDone),
    );
  };
  return (
    <form className="stack new-entry" onSubmit={submit}>
      <div className="row">
        <input
          className="input mono"
          aria-label={kind === "file" ? t("Path of the new file") : t("Path of the new folder")}
          placeholder={kind === "file" ? "docs/notes.md" : "docs/drafts"}
          // biome-ignore lint/a11y/noAutofocus: the user has just asked for this field
          autoFocus
          spellCheck={false}
          value={path}
          onChange={(event) => setPath(event.target.value)}
          onKeyDown={(event) => event.key === "Escape" && onDone()}
        />
        <Button onClick={onDone}>{t("Cancel")}</Button>
        <Button type="submit" className="primary" disabled={making.busy || path.trim() === ""}>
          {t("Create")}
        </Button>
      </div>
      <Failed failure={making.failure} />
    </form>
  );
}

async function make(kind: Kind, path: string) {
  if (kind === "file" && path.endsWith("/")) {
    throw new Error(t("{{path}} names a folder. Add the file's name, or use “New folder”.", { path }));
  }
  const folder = shownFolder(useApp.getState());
  const { exists } = await api.fsExists({ path });
  // In the folder that is on show by now, it may well exist.
  if (shownFolder(useApp.getState()) !== folder) throw new Error(t("Another folder is open now."));
  if (exists) {
    throw { code: "conflict", message: t("{{path}} exists already. Choose another name.", { path }) } satisfies Failure;
  }
  await (kind === "file" ? api.fsWriteFile({ path, content: "" }) : api.fsMkdir({ path }));
  useFiles.setState(({ unfolded }) => ({ unfolded: [...new Set([...unfolded, ...parentsOf(path)])] }));
  if (kind === "file") showFile({ path });
}
