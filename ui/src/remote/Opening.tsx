import { t } from "i18next";
import { api } from "../api";
import { refresh } from "../app/connect";
import { useApp } from "../app/store";
import { Button } from "../kit/Button";
import { Modal } from "../kit/Modal";
import { Spinner } from "../kit/Spinner";
import { report } from "../kit/toast";
import { Visible } from "../kit/Visible";
import { hostName, hostOf, pathOf } from "./address";
import { useHostStatus, useHosts } from "./store";
import { describePhase } from "./wording";

/** Covers the folder on show while a remote one is slow to open. What was typed meanwhile would go to the wrong one. */
export function Opening({ address }: { address: string }) {
  const host = hostOf(address) ?? "";
  const phase = useHostStatus(host)?.phase ?? "connecting";
  return (
    <Modal title={t("Opening a folder on {{host}}", { host: hostName(host) })} onClose={stay}>
      <p className="wrap">
        <Visible text={pathOf(address)} />
      </p>
      <div className="row" role="status">
        <Spinner />
        <div className="grow wrap">
          {phase === "connected" ? t("Waiting for its answer…") : describePhase(host, phase)}
        </div>
        <Button onClick={stay}>{t("Cancel")}</Button>
      </div>
    </Modal>
  );
}

/** Of two folders that are being opened, the later one wins. */
function stay() {
  const path = useApp.getState().state?.workspace?.path;
  useHosts.setState({ opening: null });
  if (path) report(api.workspaceSet({ path }).then(refresh));
}
