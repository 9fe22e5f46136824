import { t } from "i18next";
import type { FoundKind } from "../api";

export function describeKind(kind: FoundKind): string {
  return {
    settings: t("Settings"),
    rules: t("Rules"),
    hooks: t("Hooks"),
    servers: t("MCP servers"),
    plugin: t("Plugins"),
    instructions: t("Instructions"),
    agent: t("Agents"),
    skill: t("Skills"),
    command: t("Slash commands"),
  }[kind];
}
