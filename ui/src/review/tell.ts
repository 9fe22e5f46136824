import { api } from "../api";
import { send, useChat } from "../chat/store";

/** Sends a message to the chat in view, or queues it while a turn runs. */
export async function tellAgent(text: string, onStored?: () => void) {
  const { id: chatId, view } = useChat.getState();
  if (chatId === null || !view.running) return send(text, { onStored });
  await api.chatEnqueue({ chatId, text, steers: false });
  onStored?.();
}
