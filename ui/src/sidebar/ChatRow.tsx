import { t } from "i18next";
import { Ellipsis, GitFork, Server } from "lucide-react";
import { useState } from "react";
import { api, type ChatSummary } from "../api";
import { refreshChats } from "../app/store";
import { useChat } from "../chat/store";
import { useAction } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { draftKey, useDraftOver } from "../kit/drafts";
import { Input } from "../kit/Field";
import { dotted } from "../kit/format";
import { isComposing } from "../kit/keys";
import { Menu, MenuItem } from "../kit/Menu";
import { Modal } from "../kit/Modal";
import { report } from "../kit/toast";
import { hostName, hostOf } from "../remote/address";
import { HostMark } from "../remote/HostMark";
import { folderName, goTo, setDeleted } from "./store";

export function ChatRow({ chat }: { chat: ChatSummary }) {
  const { id, title, pinned } = chat;
  const isShown = useChat((shown) => shown.id === id);
  const host = hostOf(chat.workspace);
  const [renaming, setRenaming] = useState<"no" | "chosen" | "open">("no");
  return (
    <div className="chat-row">
      <button
        type="button"
        className="row item"
        aria-current={isShown}
        title={dotted(title, chat.model?.model)}
        onClick={() => report(goTo(chat))}
      >
        {host !== null && <Server className="dim" role="img" aria-label={t("on {{host}}", { host: hostName(host) })} />}
        {chat.checkout && <GitFork className="dim" role="img" aria-label={t("in a worktree")} />}
        <span className="grow clip">{title}</span>
        <Mark chat={chat} />
      </button>
      <Menu
        trigger={<IconButton icon={Ellipsis} label={t("More for {{title}}", { title })} />}
        onClosed={() => setRenaming((now) => (now === "chosen" ? "open" : now))}
      >
        <MenuItem label={t("Rename")} onSelect={() => setRenaming("chosen")} />
        <MenuItem
          label={pinned ? t("Unpin") : t("Pin")}
          onSelect={() => report(api.chatSetPinned({ chatId: id, pinned: !pinned }).then(refreshChats))}
        />
        <MenuItem
          label={t("Export as Markdown…")}
          onSelect={() => report(api.chatExport({ chatId: id, format: "markdown" }))}
        />
        <MenuItem
          label={t("Export as JSON…")}
          onSelect={() => report(api.chatExport({ chatId: id, format: "json" }))}
        />
        <MenuItem label={t("Delete")} onSelect={() => report(setDeleted(chat, true))} />
      </Menu>
      {renaming === "open" && <Rename chat={chat} onClose={() => setRenaming("no")} />}
    </div>
  );
}

type FarProps = { chat: ChatSummary; excerpt?: string | null; isHere?: boolean; isMarked?: boolean };

/** A chat that may be of another workspace. */
export function FarChat({ chat, excerpt, isHere, isMarked }: FarProps) {
  const isShown = useChat((shown) => shown.id === chat.id);
  return (
    <button
      type="button"
      className="row item"
      aria-current={isShown}
      data-highlighted={isMarked || undefined}
      ref={isMarked ? (row) => row?.scrollIntoView({ block: "nearest" }) : undefined}
      title={dotted(chat.title, chat.workspace)}
      onClick={() => report(goTo(chat))}
    >
      <span className="grow far-chat">
        <span className="clip">{chat.title}</span>
        {!isHere && (
          <span className="row">
            <span className="clip dim small">{folderName(chat)}</span>
            <HostMark of={chat.workspace} />
          </span>
        )}
        {excerpt && <span className="excerpt dim small">{excerpt}</span>}
      </span>
      <Mark chat={chat} />
    </button>
  );
}

function Mark({ chat: { status, unread } }: { chat: ChatSummary }) {
  if (status === "waiting") return <span className="warning fixed">{t("waiting")}</span>;
  if (status === "running") return <span className="running-dot" role="img" aria-label={t("running")} />;
  return unread && <span className="unread-dot" role="img" aria-label={t("unread")} />;
}

function Rename({ chat, onClose }: { chat: ChatSummary; onClose: () => void }) {
  const [title, setTitle] = useDraftOver(draftKey(chat.id, "title"), chat.title);
  const { run, failure } = useAction();
  const save = () =>
    run(() =>
      api
        .chatRename({ chatId: chat.id, title })
        .then(refreshChats)
        .then(() => setTitle(null))
        .then(onClose),
    );
  return (
    <Modal title={t("Rename the chat")} onClose={onClose}>
      <Input
        label={t("Title")}
        autoFocus
        value={title}
        onFocus={(event) => event.target.select()}
        onChange={(event) => setTitle(event.target.value)}
        onKeyDown={(event) => event.key === "Enter" && !isComposing(event.nativeEvent) && save()}
      />
      <Failed failure={failure} />
      <div className="row">
        <span className="grow" />
        <Button className="primary" onClick={save}>
          {t("Rename")}
        </Button>
      </div>
    </Modal>
  );
}
