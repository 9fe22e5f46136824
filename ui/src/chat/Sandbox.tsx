import { t } from "i18next";
import { Shield, ShieldOff } from "lucide-react";
import { useState } from "react";
import type { AppState } from "../api";
import { Button } from "../kit/Button";
import { Modal } from "../kit/Modal";
import { hostName } from "../remote/address";
import { useShownHost } from "../remote/store";
import { useMode } from "./store";

export function Sandbox({ state: { sandbox, sandboxProblem } }: { state: AppState }) {
  const isOn = useMode() !== "full";
  const host = useShownHost();
  const [explains, setExplains] = useState(false);
  if (sandbox) {
    return (
      <span className={isOn ? "row dim sandbox" : "row warning sandbox"}>
        {isOn ? <Shield /> : <ShieldOff />}
        {isOn ? t("Sandbox on") : t("Sandbox off")}
      </span>
    );
  }
  return (
    <>
      <Button className="warning" onClick={() => setExplains(true)}>
        <ShieldOff />
        {t("No sandbox")}
      </Button>
      {explains && (
        <Modal title={t("No sandbox")} onClose={() => setExplains(false)}>
          <p>
            {host === null
              ? t("This machine has no sandbox, so commands ask even in Auto mode.")
              : t("{{host}} has no sandbox, so commands ask even in Auto mode.", { host: hostName(host) })}
          </p>
          <div className="card scrolls">
            <pre className="card-body wrap">{sandboxProblem}</pre>
          </div>
        </Modal>
      )}
    </>
  );
}
