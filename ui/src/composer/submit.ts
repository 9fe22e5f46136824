/** What the composer does with its draft. */

import { t } from "i18next";
import { useEffect, useState } from "react";
import { create } from "zustand";
import { type Approval, api } from "../api";
import { useApp } from "../app/store";
import { send, useChat } from "../chat/store";
import { useAction } from "../kit/async";
import { draftKey, useDraft } from "../kit/drafts";
import { hostOf } from "../remote/address";
import { pasted } from "./attachments";
import { builtInCommands, isCommand, loadCommands, STATS } from "./commands";
import { readImages, removeSent } from "./drafts";

const SLOW_MS = 1_500;

export type Way = "send" | "steer" | "queue" | "answer";

/** The hosts that a message is on its way to, with null for this machine. One that is away holds up no other. */
const useSending = create<{ hosts: (string | null)[] }>(() => ({ hosts: [] }));

/** The draft goes only once the message is stored. `onSent` comes then too. */
export function useSubmit(owner: string, text: string, hasImages: boolean, onSent: () => void) {
  const chatId = useChat((chat) => chat.id);
  const running = useChat((chat) => chat.view.running);
  const question = useQuestion();
  const sending = useAction();
  const place = useApp((app) => `${app.state?.workspace?.path} ${owner}`);
  // A failure is about the chat and the folder in which the message was sent.
  const [sentIn, setSentIn] = useState(place);
  const host = hostOf(owner);
  const isSending = useSending(({ hosts }) => hosts.includes(host));
  const isSlow = useLasts(isSending && host !== null);
  const [isHeldBack, setHeldBack] = useState(false);
  const [unknown, setUnknown] = useState<string | null>(null);
  const name = isCommand(text) ? text.trim().split(/\s/)[0] : undefined;

  // Words that were begun before the question came are no answer to it.
  const [begunFor, setBegunFor] = useDraft(draftKey(owner, "answers"));
  const mayAnswer = text.trim() === "" ? (question?.id ?? "") : begunFor;
  useEffect(() => {
    if (mayAnswer !== begunFor) setBegunFor(mayAnswer);
  }, [mayAnswer, begunFor, setBegunFor]);
  const canAnswer = question !== undefined && !hasImages && name === undefined;
  const usual: Way = canAnswer && mayAnswer === question.id ? "answer" : running ? "steer" : "send";

  const deliver = async (way: Way) => {
    const folder = useApp.getState().state?.workspace?.path;
    const hasGrown = await pasted();
    setHeldBack(hasGrown);
    if (hasGrown) return;
    // No model would see them, so they stay in the draft.
    const images = name === "/compact" ? [] : readImages(owner);
    if (text.trim() === STATS) {
      useApp.setState({ stats: true });
      return removeSent(owner, text, []);
    }
    if (name !== undefined && name !== unknown && !(await isKnown(name))) return setUnknown(name);
    // A new chat would start in the folder that is on show by now.
    if (chatId === null && useApp.getState().state?.workspace?.path !== folder) return;
    if (way === "answer" && question) {
      await api.approvalAnswer({ id: question.id, answer: { allow: true, feedback: text } });
      removeSent(owner, text, []);
    } else if (way !== "send" && chatId) {
      // A command opens a turn of its own, so it can't steer one.
      await api.chatEnqueue({ chatId, text, images, steers: way === "steer" && name === undefined });
      removeSent(owner, text, images);
    } else {
      await send(text, { chatId, images, onStored: (shown) => removeSent(owner, text, images, shown) });
    }
    setUnknown(null);
    onSent();
  };
  const hint = () => {
    if (isSlow) return t("This is on its way, and can't be taken back. It arrives once, also after a break.");
    if (isHeldBack && text !== "") return t("A pasted file came late, so nothing was sent. Send it again.");
    return name === unknown && t("{{name}} is no command. Send it again to pass it on as plain text.", { name });
  };
  return {
    usual,
    canAnswer,
    canSend: text.trim() !== "" && !isSending,
    failure: sentIn === place ? sending.failure : undefined,
    hint: hint(),
    submit(way: Way) {
      setSentIn(place);
      sending.run(() => whileSending(host, () => deliver(way)));
    },
  };
}

function useLasts(holds: boolean): boolean {
  const [lasts, setLasts] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setLasts, holds ? SLOW_MS : 0, holds);
    return () => clearTimeout(timer);
  }, [holds]);
  return holds && lasts;
}

async function whileSending(host: string | null, work: () => Promise<void>) {
  useSending.setState(({ hosts }) => ({ hosts: [...hosts, host] }));
  try {
    await work();
  } finally {
    useSending.setState(({ hosts }) => ({ hosts: hosts.filter((other) => other !== host) }));
  }
}

export function useQuestion(): Approval | undefined {
  const chatId = useChat((chat) => chat.id);
  const first = useApp((app) => app.approvals.find((open) => open.chatId === chatId));
  return first?.subject.type === "question" ? first : undefined;
}

async function isKnown(name: string): Promise<boolean> {
  const has = (commands: { name: string }[]) => commands.some((command) => command.name === name);
  return has(builtInCommands()) || has(await loadCommands());
}
