import { t } from "i18next";
import { hostName } from "./address";
import { useHosts } from "./store";

/** For a list of all machines' chats: the hosts that should be in it, and are not. */
export function AwayHosts({ except }: { except?: string | null }) {
  const hosts = useHosts((store) => store.hosts);
  const away = hosts.filter(({ host, phase }) => host !== except && phase === "reconnecting");
  return away.map(({ host }) => (
    <p key={host} className="caption wrap">
      {t("The chats on {{host}} are left out until it is connected again.", { host: hostName(host) })}
    </p>
  ));
}
