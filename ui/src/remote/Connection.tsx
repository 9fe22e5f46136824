import "./remote.css";
import { t } from "i18next";
import { Server, ServerOff } from "lucide-react";
import { api } from "../api";
import { useAction } from "../kit/async";
import { Button } from "../kit/Button";
import { Spinner } from "../kit/Spinner";
import { report } from "../kit/toast";
import { Visible } from "../kit/Visible";
import { useHostStatus, useHosts, useShownHost } from "./store";
import { describePhase } from "./wording";

/** The host on show while it is not connected, and any other that is being connected to. */
export function ConnectionBanners() {
  const shown = useShownHost();
  const hosts = useHosts((store) => store.hosts);
  const coming = hosts.filter(
    ({ host, phase }) => host !== shown && (phase === "connecting" || phase === "installing"),
  );
  return (
    <>
      {shown !== null && <ConnectionBanner key={shown} host={shown} />}
      {coming.map(({ host }) => (
        <ConnectionBanner key={host} host={host} />
      ))}
    </>
  );
}

/** Nothing while all is well. */
export function ConnectionBanner({ host }: { host: string }) {
  return useHostStatus(host)?.phase !== "connected" && <Connection host={host} />;
}

/** How the connection is, why, and what the user can do about it. */
export function Connection({ host }: { host: string }) {
  const status = useHostStatus(host);
  const phase = status?.phase ?? "disconnected";
  const { run, busy, failure } = useAction();
  const connect = () => run(() => api.hostConnect({ host }));
  const problem = phase === "connected" ? null : (status?.problem ?? failure?.message);
  return (
    <div className="row connection" role="status" data-phase={phase}>
      {phase === "connected" ? <Server /> : phase === "disconnected" ? <ServerOff /> : <Spinner />}
      <div className="grow">
        <div className="wrap">{describePhase(host, phase)}</div>
        {problem && (
          <div className="dim small wrap scrolls connection-problem" tabIndex={0}>
            <Visible text={problem.replaceAll("\r\n", "\n").trim()} />
          </div>
        )}
      </div>
      {(phase === "connecting" || phase === "installing") && (
        <Button onClick={() => report(api.hostDisconnect({ host, forget: false }))}>{t("Cancel")}</Button>
      )}
      {(phase === "reconnecting" || phase === "disconnected") && (
        <Button disabled={busy} onClick={connect}>
          {phase === "reconnecting" || problem ? t("Retry") : t("Connect")}
        </Button>
      )}
    </div>
  );
}
