import "./chat.css";
import { t } from "i18next";
import { GitCompareArrows, PanelRight, SquareTerminal } from "lucide-react";
import type { AppState, WorkspaceInfo } from "../api";
import { revealReview } from "../app/reveal";
import { openPanel, useApp } from "../app/store";
import { Approvals } from "../approval/Approvals";
import { JobWatch } from "../changes/JobWatch";
import { FirstLook } from "../changes/Journal";
import { Outcome } from "../changes/Outcome";
import { UndoDialog } from "../changes/UndoDialog";
import { Composer } from "../composer/Composer";
import { Queue } from "../composer/Queue";
import { TakeOverNotice } from "../extensions/TakeOver";
import { TrustNotice } from "../extensions/Trust";
import { IconButton } from "../kit/Button";
import { late } from "../kit/late";
import { hostOf } from "../remote/address";
import { ConnectionBanners } from "../remote/Connection";
import { HostButton } from "../remote/HostMark";
import { Problem } from "../settings/Problem";
import { toggleTerminal } from "../terminal/store";
import { TourBanner } from "../welcome/Tour";
import { NewChatPlace } from "../worktrees/NewChatPlace";
import { WorktreeBar } from "../worktrees/WorktreeBar";
import { Branches } from "./Branches";
import { Checklist } from "./Checklist";
import { Sandbox } from "./Sandbox";
import { useChat } from "./store";

const Transcript = late(async () => (await import("./Transcript")).Transcript, <div className="grow" />);

export function Chat({ state, workspace }: { state: AppState; workspace: WorkspaceInfo }) {
  const id = useChat((chat) => chat.id);
  const title = useApp((app) => app.chats.find((chat) => chat.id === id)?.title);
  const checkout = useApp((app) => app.checkout);
  const host = hostOf(workspace.path);
  const hasSettings = useApp((app) => app.settings !== null);
  const hasPanel = useApp((app) => app.panel !== null);
  return (
    <main className="chat">
      <header className="row bar">
        <b className="grow clip">{title ?? t("New chat")}</b>
        {host !== null && <HostButton host={host} />}
        <FirstLook key={checkout ?? workspace.path} />
        {id !== null && <Branches key={id} chatId={id} />}
        <Sandbox state={state} />
        <IconButton icon={GitCompareArrows} label={t("Open the review")} onClick={revealReview} />
        <IconButton icon={SquareTerminal} label={t("Show or hide the terminal")} onClick={toggleTerminal} />
        {!hasPanel && <IconButton icon={PanelRight} label={t("Open the panel")} onClick={() => openPanel("changes")} />}
      </header>
      <ConnectionBanners />
      {state.tour && <TourBanner />}
      {id !== null && checkout && <WorktreeBar key={checkout} chatId={id} />}
      {id === null ? (
        <div className="empty stack">
          <h2 className="greeting">{t("What should change in {{name}}?", workspace)}</h2>
          <p>{t("You approve what matters, and you can undo what the agent changes.")}</p>
          {!state.tour && <NewChatPlace model={state.model} />}
        </div>
      ) : (
        <Transcript key={id} />
      )}
      <div className="column stack chat-foot">
        {!hasSettings && <Problem />}
        <TrustNotice key={workspace.path} folder={workspace.path} />
        {!state.tour && <TakeOverNotice />}
        <Outcome />
        <UndoDialog />
        {id !== null && <JobWatch chatId={id} />}
        <Checklist />
        <Approvals />
        <Queue />
        <Composer model={state.model} />
      </div>
    </main>
  );
}
