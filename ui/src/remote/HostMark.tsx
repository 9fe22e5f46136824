import "./remote.css";
import { t } from "i18next";
import { Server, ServerOff } from "lucide-react";
import { hostName, hostOf } from "./address";
import { inspectHost, useHostStatus } from "./store";
import { describePhase } from "./wording";

/** Names the machine that a folder, a chat or an approval is on, unless that is this one. */
export function HostMark({ of }: { of: string }) {
  const host = hostOf(of);
  return host !== null && <Mark host={host} />;
}

/** The mark as a button, which opens that host's connection. */
export function HostButton({ host }: { host: string }) {
  return (
    <button
      type="button"
      className="host-button"
      aria-label={t("Connection to {{host}}", { host: hostName(host) })}
      onClick={() => inspectHost(host)}
    >
      <Mark host={host} />
    </button>
  );
}

function Mark({ host }: { host: string }) {
  const phase = useHostStatus(host)?.phase ?? "disconnected";
  return (
    <span className="host-mark" data-phase={phase} title={describePhase(host, phase)}>
      {phase === "connected" ? <Server /> : <ServerOff />}
      <span className="clip">{hostName(host)}</span>
    </span>
  );
}
