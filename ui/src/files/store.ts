import { useEffect, useState } from "react";
import { create } from "zustand";
import { api } from "../api";
import { openPanel, shownFolder, useApp } from "../app/store";
import { report } from "../kit/toast";
import { useHosts } from "../remote/store";

export type Place = { path: string; line?: number };

type Store = {
  /** Relative paths, with `/` between their parts. */
  unfolded: string[];
  viewed: Place | null;
  /** Where the tree was scrolled to, and the file that was last opened from it. */
  offset: number;
  opened: string | null;
};

export const useFiles = create<Store>(() => ({ unfolded: [], viewed: null, offset: 0, opened: null }));

useApp.subscribe((now, before) => {
  if (shownFolder(now) !== shownFolder(before)) useFiles.setState(useFiles.getInitialState());
});

export function showFile(viewed: Place | null) {
  useFiles.setState({ viewed });
  openPanel("files");
}

export function toggleFolder(path: string) {
  useFiles.setState(({ unfolded }) => ({
    unfolded: unfolded.includes(path) ? unfolded.filter((other) => other !== path) : [...unfolded, path],
  }));
}

/** The folders that hold `path`, outermost first. */
export function parentsOf(path: string): string[] {
  const parts = path.split("/");
  return parts.slice(1).map((_, at) => parts.slice(0, at + 1).join("/"));
}

/** The backend keeps the last watch that it was given, so each waits for the one before. */
let lastWatch: Promise<unknown> = Promise.resolve();

function watch(folders: string[], onChange: () => void) {
  const started = lastWatch.then(() => api.fsWatch({ folders, channel: onChange }));
  lastWatch = started.catch(() => {});
  // What changed before the watch began counts too.
  report(started.then(onChange));
}

/** A number that rises when an entry of one of `folders` changes. */
export function useWatch(folders: string[]): number {
  const [revision, setRevision] = useState(0);
  const key = JSON.stringify(folders);
  const returns = useHosts((hosts) => hosts.returns);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a host that was away may have lost the watch
  useEffect(() => {
    watch(JSON.parse(key), () => setRevision((last) => last + 1));
    return () => watch([], () => {});
  }, [key, returns]);
  return revision;
}
