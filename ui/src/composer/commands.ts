import { t } from "i18next";

export function commands(): { name: string; hint: string }[] {
  return [
    { name: "/init", hint: t("Have the agent write an AGENTS.md for this project") },
    { name: "/compact", hint: t("Summarise the chat so far. Add words on what to keep.") },
  ];
}

export function isCommand(text: string): boolean {
  return commands().some(({ name }) => name === text.trim().split(/\s/, 1)[0]);
}
