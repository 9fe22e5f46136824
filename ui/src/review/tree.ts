import type { ReviewFile } from "../api";

export type Entry = { key: string; name: string; depth: number } & ({ file: ReviewFile } | { count: number });

/** The order of the tree: in each folder its folders, and then its files. */
export function inTreeOrder(files: ReviewFile[]): ReviewFile[] {
  const keyed = files.map((file) => {
    const names = file.path.split("/");
    const key = names.map((name, at) => (at < names.length - 1 ? `0${name}` : `1${name}`)).join("\0");
    return { file, key };
  });
  return keyed.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key)).map(({ file }) => file);
}

/** The visible entries. A folder's key is its path with a slash, and folders that hold only a folder share an entry. */
export function entriesOf(files: ReviewFile[], closed: Set<string>, prefix = "", depth = 0): Entry[] {
  const folders = new Map<string, ReviewFile[]>();
  const own: Entry[] = [];
  for (const file of files) {
    const folder = nextFolder(file, prefix);
    if (folder === null) {
      own.push({ key: `${file.path}\0${own.length}`, name: file.path.slice(prefix.length), depth, file });
      continue;
    }
    const inside = folders.get(folder) ?? [];
    inside.push(file);
    folders.set(folder, inside);
  }
  const nested = [...folders].flatMap(([folder, inside]) => {
    const key = sharedFolder(inside, folder);
    const entry = { key, name: key.slice(prefix.length, -1), depth, count: inside.length };
    return closed.has(key) ? [entry] : [entry, ...entriesOf(inside, closed, key, depth + 1)];
  });
  return [...nested, ...own];
}

function nextFolder({ path }: ReviewFile, prefix: string): string | null {
  const slash = path.indexOf("/", prefix.length);
  return slash < 0 ? null : path.slice(0, slash + 1);
}

function sharedFolder(files: ReviewFile[], folder: string): string {
  const deeper = files[0] && nextFolder(files[0], folder);
  return deeper && files.every(({ path }) => path.startsWith(deeper)) ? sharedFolder(files, deeper) : folder;
}
