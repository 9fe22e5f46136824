import "./welcome.css";
import { t } from "i18next";
import { Check, Folder, FolderOpen, Server } from "lucide-react";
import { type ReactNode, useState } from "react";
import icon from "../../../src-tauri/icons/icon.svg";
import { type AccountInfo, type AppState, api } from "../api";
import { openWorkspace } from "../app/connect";
import { refreshApp } from "../app/store";
import { Approvals } from "../approval/Approvals";
import { useAction, useLoad } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { withTilde } from "../kit/format";
import { placeOf } from "../remote/address";
import { ConnectionBanners } from "../remote/Connection";
import { HostMark } from "../remote/HostMark";
import { pickRemoteFolder } from "../remote/store";
import { AccountForm, KeyNotice } from "../settings/AccountForm";
import { describeKey } from "../settings/account";
import { ModelList } from "../settings/ModelList";
import { Problem } from "../settings/Problem";
import { MissingFolders } from "../sidebar/Relink";
import { TourOffer } from "./Tour";

const MAX_RECENT = 5;

/** Shown until there is a folder and a model. */
export function Welcome({ state }: { state: AppState }) {
  const { workspace, recent, model, userHome } = state;
  const opening = useAction();
  const pick = () => opening.run(() => openWorkspace());
  return (
    <main className="welcome scrolls">
      <div className="stack">
        <header>
          <img src={icon} alt="" />
          <h1>Belay</h1>
          <p className="dim">{t("A coding agent that never loses or garbles your work.")}</p>
        </header>
        <ConnectionBanners />
        <Approvals />
        <Problem />
        <Failed failure={opening.failure} />
        <Step
          number={1}
          title={t("Pick a folder")}
          done={workspace && withTilde(workspace.path, userHome)}
          action={
            workspace && (
              <>
                <Button onClick={pickRemoteFolder}>{t("Remote…")}</Button>
                <Button onClick={pick}>{t("Change")}</Button>
              </>
            )
          }
        >
          {!workspace && (
            <>
              <div className="row">
                <span className="grow dim">{t("The agent edits files there, and nowhere else.")}</span>
                <Button className="primary large" disabled={opening.busy} onClick={pick}>
                  <FolderOpen />
                  {t("Open a folder…")}
                </Button>
              </div>
              <div className="row">
                <span className="grow dim">{t("Or on another machine, over SSH.")}</span>
                <Button className="large" onClick={pickRemoteFolder}>
                  <Server />
                  {t("Open a remote folder…")}
                </Button>
              </div>
              {recent.slice(0, MAX_RECENT).map(({ name, path }) => (
                <button
                  key={path}
                  type="button"
                  className="row item"
                  onClick={() => opening.run(() => openWorkspace(path))}
                >
                  <Folder />
                  {name}
                  <span className="grow dim clip">{placeOf(path, userHome)}</span>
                  <HostMark of={path} />
                </button>
              ))}
              <MissingFolders missing={state.missing} />
            </>
          )}
        </Step>
        <Step number={2} title={t("Choose a model")} done={model?.model}>
          {workspace && <ModelSetup />}
        </Step>
        <TourOffer />
      </div>
    </main>
  );
}

type StepProps = { number: number; title: string; done?: string | null; action?: ReactNode; children: ReactNode };

function Step({ number, title, done, action, children }: StepProps) {
  return (
    <section className="card">
      <div className="row card-head step-head">
        <span className="step-number">{done ? <Check /> : number}</span>
        <h3 className="fixed">{title}</h3>
        <span className="grow clip dim">{done}</span>
        {action}
      </div>
      {children && <div className="stack step-body">{children}</div>}
    </section>
  );
}

function ModelSetup() {
  const { value: accounts = [], reload } = useLoad(api.accountList, []);
  const [account, setAccount] = useState<AccountInfo>();
  const [editing, setEditing] = useState(true);
  const choosing = useAction();
  const goOn = (saved: AccountInfo) => {
    setAccount(saved);
    setEditing(false);
    reload();
  };
  if (account && !editing) {
    return (
      <>
        <KeyNotice account={account} />
        <ModelList
          accounts={[account.name]}
          value={null}
          onChoose={(choice) => choosing.run(() => api.modelSelect({ choice }).then(refreshApp))}
        />
        <Failed failure={choosing.failure} />
        <div>
          <Button onClick={() => setEditing(true)}>{t("Change the key or provider")}</Button>
        </div>
      </>
    );
  }
  return (
    <>
      {accounts.map((known) => (
        <div key={known.name} className="row">
          <b>{known.name}</b>
          <span className="grow dim">{describeKey(known.key)}</span>
          <Button onClick={() => goOn(known)}>{t("Use {{name}}", known)}</Button>
        </div>
      ))}
      <AccountForm saved={account} taken={accounts.map(({ name }) => name)} submit={t("Next")} onSaved={goOn} />
    </>
  );
}
