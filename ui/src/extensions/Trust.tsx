import { t } from "i18next";
import { useEffect, useState } from "react";
import { api, type Trust } from "../api";
import { refreshApp, useApp } from "../app/store";
import { useAction, useLoad } from "../kit/async";
import { Button } from "../kit/Button";
import { Callout, Failed } from "../kit/Callout";
import { Modal } from "../kit/Modal";
import { useArmed } from "../kit/presses";
import { report } from "../kit/toast";
import { Literal } from "../kit/Visible";
import { Effects } from "./Effects";

/** Read again whenever the app's state is, which is after each turn and on coming back to the window. */
function useTrust() {
  const state = useApp((app) => app.state);
  return useLoad(api.trustGet, [state]).value;
}

/** Asks when a folder opens, unless an approval waits. A later change only gets a notice, since the user may be typing by then. */
export function TrustNotice({ folder }: { folder: string }) {
  const key = `declined:${folder}`;
  const trust = useTrust();
  const [declined, setDeclined] = useState(() => localStorage.getItem(key));
  const [open, setOpen] = useState<boolean | null>(null);
  const pending = trust && !trust.trusted && trust.fingerprint !== declined ? trust : null;
  useEffect(() => {
    if (trust !== undefined) setOpen((was) => (was ?? useApp.getState().approvals.length === 0) && pending !== null);
  }, [trust, pending]);
  if (!pending) return null;
  const decline = () => {
    localStorage.setItem(key, pending.fingerprint);
    setDeclined(pending.fingerprint);
  };
  return (
    <>
      <Callout text={describeTrust(pending)}>
        <Button onClick={() => setOpen(true)}>{t("Review")}</Button>
      </Callout>
      {open && <TrustDialog trust={pending} onClose={() => setOpen(false)} onDecline={decline} />}
    </>
  );
}

export function FolderTrust() {
  const trust = useTrust();
  const [open, setOpen] = useState(false);
  if (!trust) return null;
  const close = () => setOpen(false);
  return (
    <div className="row">
      <span className="grow">{describeTrust(trust)}</span>
      {trust.on.length > 0 && <Button onClick={() => report(stopTrusting())}>{t("Stop trusting")}</Button>}
      {!trust.trusted && <Button onClick={() => setOpen(true)}>{t("Review")}</Button>}
      {open && <TrustDialog trust={trust} onClose={close} onDecline={close} />}
    </div>
  );
}

function describeTrust({ trusted, changed, on, off }: Trust): string {
  if (trusted) return t("You trust this folder's own configuration.");
  if (on.length > 0)
    return t("{{off}} is off until you trust it. {{on}} is still trusted, and runs.", {
      on: on.join(", "),
      off: off.join(", "),
    });
  return changed
    ? t("This folder's own configuration has changed, and is off until you trust it again.")
    : t("This folder has a configuration of its own, which is off until you trust it.");
}

function stopTrusting() {
  return api.trustSet({ fingerprint: null }).then(refreshApp);
}

type Props = { trust: Trust; onClose: () => void; onDecline: () => void };

function TrustDialog({ trust, onClose, onDecline }: Props) {
  return (
    <Modal title={t("Trust this folder's configuration?")} uninvited onClose={onClose}>
      {/* If the files change while it is open, the buttons wait again. */}
      <Choice key={trust.fingerprint} trust={trust} onClose={onClose} onDecline={onDecline} />
    </Modal>
  );
}

function Choice({ trust, onClose, onDecline }: Props) {
  const action = useAction();
  const ready = useArmed() && !action.busy;
  const accept = () => api.trustSet({ fingerprint: trust.fingerprint }).finally(refreshApp).then(onClose);
  return (
    <>
      <p className="dim">
        {t("Servers, hooks and tool commands run with your rights and no sandbox. Trust ends when these files change.")}
      </p>
      {trust.on.length > 0 && <Callout text={describeTrust(trust)} />}
      <div className="stack scrolls" tabIndex={0}>
        <div className="card">
          <div className="card-head wrap">
            <Literal text={trust.files.join(", ")} />
          </div>
          <Effects effects={trust.effects} />
          {trust.effects.length === 0 && !trust.problem && (
            <p className="card-row dim">{t("It runs nothing by itself, and allows nothing more.")}</p>
          )}
        </div>
      </div>
      <Failed failure={trust.problem ?? action.failure} />
      <div className="row actions">
        <Button onClick={onDecline}>{t("Leave it off")}</Button>
        {trust.on.length > 0 && <Button onClick={() => action.run(stopTrusting)}>{t("Stop trusting")}</Button>}
        <span className="grow" />
        <Button className="primary" disabled={!ready || trust.problem !== null} onClick={() => action.run(accept)}>
          {t("Trust")}
        </Button>
      </div>
    </>
  );
}
