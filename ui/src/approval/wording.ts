import { t } from "i18next";
import type { Access, Rule, Source } from "../api";

/** `folders` are those besides the workspace in which commands may write. */
export function describeAccess(access: Access, folders: string[] = []): { label: string; hint: string } {
  const sandboxed =
    folders.length === 0
      ? t("Sandboxed: writes only in this folder, no host that you have not allowed")
      : t("Sandboxed: writes in this folder and in {{folders, list}}, no host that you have not allowed", { folders });
  return {
    readOnly: { label: t("Read only"), hint: t("Sandboxed: no writes, no network") },
    default: { label: t("Sandboxed"), hint: sandboxed },
    git: { label: t("With git"), hint: t("Sandboxed, and git may write its history, but not its hooks or settings") },
    network: { label: t("With network"), hint: t("Sandboxed, with the network and package caches") },
    full: { label: t("Full access"), hint: t("No sandbox: it can do all that you can") },
  }[access];
}

/** Nothing for the default level and below. */
export function describeMoreAccess(access: Access): string | undefined {
  const more: Partial<Record<Access, string>> = {
    git: t("with git access"),
    network: t("with network"),
    full: t("with full access"),
  };
  return more[access];
}

export function describeScope(scope: Source): string {
  return {
    chat: t("In this chat"),
    workspace: t("In this workspace"),
    folder: t("From this folder's .belay"),
    everywhere: t("Everywhere"),
  }[scope];
}

/** What a rule matches, and in words how. */
export function describeRule(rule: Rule): { text: string; kind: string } {
  if (typeof rule === "string") return describeRule({ command: rule });
  if ("matches" in rule) return { text: rule.matches, kind: t("commands that match") };
  if ("edit" in rule) return { text: rule.edit, kind: t("edits to") };
  if ("read" in rule) return { text: rule.read, kind: t("reads of") };
  if ("tool" in rule) return { text: rule.tool, kind: t("the tool") };
  if ("host" in rule) return { text: rule.host, kind: t("the host") };
  const kind = rule.exact ? t("exactly") : t("commands that start with");
  const level = rule.access && describeMoreAccess(rule.access);
  return { text: rule.command, kind: level ? `${level}, ${kind}` : kind };
}
