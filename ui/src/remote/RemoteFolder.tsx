import "./remote.css";
import { t } from "i18next";
import { useState } from "react";
import type { HostFolders } from "../api";
import { Modal } from "../kit/Modal";
import { FolderBrowser } from "./FolderBrowser";
import { HostChooser } from "./HostChooser";
import { useHosts } from "./store";

/** First the host, then a folder there. */
export function RemoteFolder() {
  const [start, setStart] = useState<HostFolders | null>(null);
  const close = () => useHosts.setState({ isPicking: false });
  return (
    <Modal title={t("Open a remote folder")} className="remote-folder" onClose={close}>
      {start ? (
        <FolderBrowser start={start} onBack={() => setStart(null)} onOpened={close} />
      ) : (
        <HostChooser onConnected={setStart} />
      )}
    </Modal>
  );
}
