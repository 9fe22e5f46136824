import { t } from "i18next";
import type { Access, Rule, Source } from "../api";

/** `folders` are those besides the workspace in which commands may write. */
export function describeAccess(access: Access, folders: string[] = []): { label: string; hint: string } {
  const sandboxed =
    folders.length === 0
      ? t("Sandboxed: writes only in this folder, no network")
      : t("Sandboxed: writes in this folder and in {{folders, list}}, no network", { folders });
  return {
    readOnly: { label: t("Read only"), hint: t("Sandboxed: no writes, no network") },
    default: { label: t("Sandboxed"), hint: sandboxed },
    network: { label: t("With network"), hint: t("Sandboxed, with the network and package caches") },
    full: { label: t("Full access"), hint: t("No sandbox: it can do all that you can") },
  }[access];
}

export function describeScope(scope: Source): string {
  return {
    chat: t("In this chat"),
    workspace: t("In this workspace"),
    folder: t("From this folder's .belay"),
    everywhere: t("Everywhere"),
  }[scope];
}

/** What a rule matches, and in words how. `granted` is the level that an answer would save it with. */
export function describeRule(rule: Rule, granted?: Access): { text: string; kind: string } {
  if (typeof rule === "string") return describeRule({ command: rule }, granted);
  if ("edit" in rule) return { text: rule.edit, kind: t("edits to") };
  if ("read" in rule) return { text: rule.read, kind: t("reads of") };
  if ("tool" in rule) return { text: rule.tool, kind: t("the tool") };
  if ("host" in rule) return { text: rule.host, kind: t("the host") };
  const kind = rule.exact ? t("exactly") : t("commands that start with");
  const access = granted ?? rule.access;
  const level = access === "network" ? t("with network") : access === "full" && t("with full access");
  return { text: rule.command, kind: level ? `${level}, ${kind}` : kind };
}
