/** A folder on another machine is named `ssh://HOST/path` or `via://NAME/path`, and a chat there `ssh://HOST#id`. */

import { withTilde } from "../kit/format";

const SCHEME = /^(ssh|via):\/\//;
const HOST = /^(ssh|via):\/\/[^/#]+/;
/** `HOST:/path` and `HOST:~/path`, as scp takes them. */
const SCP_COLON = /^([^/]+):(?=[/~]|$)\/?/;

/** The host of a folder, a chat or an approval. Null for those of this machine. */
export function hostOf(name: string | null | undefined): string | null {
  return HOST.exec(name ?? "")?.[0] ?? null;
}

export function hostName(host: string): string {
  return host.replace(SCHEME, "");
}

/** The path as that machine knows it. */
export function pathOf(address: string): string {
  return address.replace(HOST, "");
}

/** A folder's path, to stand beside the mark of its host. `home` is the one on this machine. */
export function placeOf(folder: string, home: string | null): string {
  return hostOf(folder) === null ? withTilde(folder, home) : pathOf(folder);
}

/** What the user typed for a host, perhaps with a path, as an address. */
export function toAddress(typed: string): string {
  const text = typed.trim();
  if (SCHEME.test(text)) return text;
  return `ssh://${text.replace(/^ssh\s+/, "").replace(SCP_COLON, "$1/")}`;
}
