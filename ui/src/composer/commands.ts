import { t } from "i18next";
import { api } from "../api";

type Command = { name: string; hint: string };

export const STATS = "/stats";

export function builtInCommands(): Command[] {
  return [
    { name: "/init", hint: t("Have the agent write an AGENTS.md for this project") },
    { name: "/compact", hint: t("Summarise the chat so far. Add words on what to keep.") },
    { name: "/review", hint: t("A read-only review of: chat, turn, uncommitted or branch") },
    { name: STATS, hint: t("Show what this chat has used and done") },
  ];
}

/** The user's own commands and skills, and the servers' prompts. */
export async function loadCommands(): Promise<Command[]> {
  const [own, prompts] = await Promise.all([api.slashCommandList(), api.mcpPrompts()]);
  const hint = (...parts: (string | null)[]) => parts.filter(Boolean).join(" ");
  return [
    ...own.map(({ name, argumentHint, description }) => ({ name: `/${name}`, hint: hint(argumentHint, description) })),
    ...prompts.map(({ command, arguments: wanted, description }) => ({
      name: command,
      hint: hint(...wanted.map(({ name, required }) => (required ? `<${name}>` : `[${name}]`)), description),
    })),
  ];
}

/** A path such as `/etc/hosts` is none. */
export function isCommand(text: string): boolean {
  return /^\/[^\s/]+(\s|$)/.test(text.trim());
}
