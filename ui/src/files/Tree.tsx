import { t } from "i18next";
import { ChevronDown, ChevronRight, File } from "lucide-react";
import { type KeyboardEvent, useLayoutEffect, useRef } from "react";
import { VList, type VListHandle } from "virtua";
import { api, asFailure, type ChangedFile } from "../api";
import { useLoad } from "../kit/async";
import { Failed } from "../kit/Callout";
import { Spinner } from "../kit/Spinner";
import { Visible } from "../kit/Visible";
import { parentsOf, showFile, toggleFolder, useFiles, useWatch } from "./store";

type Node = { path: string; name: string; depth: number; isDirectory: boolean; problem?: string };

/** Only the folders in sight are listed and watched. */
export function Tree({ changed }: { changed: ChangedFile[] }) {
  const unfolded = useFiles((files) => files.unfolded);
  const inSight = unfolded.filter((path) => parentsOf(path).every((parent) => unfolded.includes(parent)));
  const revision = useWatch([".", ...inSight]);
  const { value: nodes, failure } = useLoad(() => list("", 0, unfolded), [unfolded, revision]);
  const shown = useRef<VListHandle>(null);
  const isLoaded = nodes !== undefined;
  useLayoutEffect(() => {
    if (!isLoaded) return;
    const { offset, opened } = useFiles.getState();
    if (offset > 0) shown.current?.scrollTo(offset);
    useFiles.setState({ opened: null });
    if (opened !== null) focusRow(opened);
  }, [isLoaded]);
  const open = (path: string) => {
    useFiles.setState({ opened: path });
    showFile({ path });
  };
  if (failure) return <Failed failure={failure} />;
  if (!nodes)
    return (
      <p className="empty">
        <Spinner />
      </p>
    );
  if (nodes.length === 0) return <p className="empty">{t("This folder is empty.")}</p>;

  const moveFrom = (path: string, event: KeyboardEvent) => {
    const at = nodes.findIndex((node) => node.path === path);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const next = step && nodes[at + step];
    if (next) {
      event.preventDefault();
      shown.current?.scrollToIndex(at + step, { align: "nearest" });
      focusRow(next.path);
    } else if (nodes[at]?.isDirectory && event.key === (unfolded.includes(path) ? "ArrowLeft" : "ArrowRight")) {
      toggleFolder(path);
    }
  };
  const marks = new Map(changed.flatMap(({ path }) => parentsOf(path)).map((folder) => [folder, "•"]));
  for (const { path, kind } of changed) marks.set(path, kind === "created" ? t("new") : t("changed"));
  return (
    <VList ref={shown} className="tree grow" data={nodes} onScroll={(offset) => useFiles.setState({ offset })}>
      {({ path, name, depth, isDirectory, problem }) => (
        <button
          key={path}
          type="button"
          className="row item"
          style={{ paddingLeft: 8 + depth * 14 }}
          aria-expanded={isDirectory ? unfolded.includes(path) : undefined}
          onClick={() => (isDirectory ? toggleFolder(path) : open(path))}
          onKeyDown={(event) => moveFrom(path, event)}
          data-path={path}
        >
          {!isDirectory ? <File className="dim" /> : unfolded.includes(path) ? <ChevronDown /> : <ChevronRight />}
          <span className="grow clip" title={path}>
            <Visible text={name} />
          </span>
          {problem && (
            <span className="warning" title={problem}>
              {t("can't be listed")}
            </span>
          )}
          {marks.has(path) && (
            <span className="changed-mark small fixed" title={t("Changed in this chat")}>
              {marks.get(path)}
            </span>
          )}
        </button>
      )}
    </VList>
  );
}

/** A virtual list shows a row only once it has scrolled there and measured it, which takes some frames. */
function focusRow(path: string, frames = 20) {
  const row = document.querySelector<HTMLElement>(`.tree [data-path="${CSS.escape(path)}"]`);
  row?.focus({ preventScroll: true });
  if (row !== document.activeElement && frames > 0) requestAnimationFrame(() => focusRow(path, frames - 1));
}

async function list(folder: string, depth: number, unfolded: string[]): Promise<Node[]> {
  const { files } = await api.fsListFiles({ path: folder || "." });
  const shown = files.filter(({ name }) => name !== ".git");
  const branches = shown.map(async ({ name, isDirectory }): Promise<Node[]> => {
    const node = { path: folder + name, name, depth, isDirectory };
    if (!isDirectory || !unfolded.includes(node.path)) return [node];
    return list(`${node.path}/`, depth + 1, unfolded).then(
      (inside) => [node, ...inside],
      (thrown) => [{ ...node, problem: asFailure(thrown).message }],
    );
  });
  return (await Promise.all(branches)).flat();
}
