import { t } from "i18next";
import { Server } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import { api, type HostFolders } from "../api";
import { useAction, useLoad } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { Input } from "../kit/Field";
import { isComposing } from "../kit/keys";
import { ListBox, stepOnKey } from "../kit/ListBox";
import { hostName, hostOf, toAddress } from "./address";
import { ConnectionBanner } from "./Connection";
import { useHosts } from "./store";

const LIST = "remote-hosts";

export function HostChooser({ onConnected }: { onConnected: (start: HostFolders) => void }) {
  const configured = useLoad(api.hostList, []);
  const inUse = useHosts((store) => store.hosts);
  const [typed, setTyped] = useState("");
  const [chosen, setChosen] = useState(0);
  const [tried, setTried] = useState<string | null>(null);
  const { run, busy, failure } = useAction();
  const known = [...(configured.value ?? []), ...inUse.map(({ host }) => host)];
  const offers = offersFor(typed, known);

  const connect = (at: number) => {
    const address = offers[at];
    if (address === undefined || busy) return;
    setChosen(at);
    setTried(hostOf(address));
    run(() => api.hostFolders({ address }).then(onConnected));
  };
  const keys = {
    "aria-activedescendant": offers[chosen] && `${LIST}-${chosen}`,
    onKeyDown(event: KeyboardEvent) {
      if (event.key === "Enter" && !isComposing(event.nativeEvent)) connect(chosen);
      else stepOnKey(event, chosen, offers.length, setChosen);
    },
  };
  const isConnected = (address: string) => inUse.some(({ host, phase }) => host === address && phase === "connected");
  const isUnderWay = inUse.some(({ host, phase }) => host === tried && phase !== "disconnected");

  return (
    <>
      <Input
        label={t("Host")}
        hint={t("Belay connects with your own ssh, and so with your keys, agent and jump hosts.")}
        placeholder="user@example.com:22"
        autoFocus
        data-home
        role="combobox"
        aria-expanded={offers.length > 0}
        aria-controls={LIST}
        value={typed}
        onChange={(event) => {
          setTyped(event.target.value);
          setChosen(0);
        }}
        {...keys}
      />
      {offers.length > 0 ? (
        <ListBox
          id={LIST}
          className="grow"
          aria-label={t("Hosts")}
          items={offers}
          chosen={chosen}
          onChoose={connect}
          {...keys}
        >
          {(address) => (
            <>
              <Server className="dim" />
              <span className="clip">{hostName(address)}</span>
              {address.startsWith("via:") && <span className="tag">{t("by a command")}</span>}
              <span className="grow" />
              {isConnected(address) && <span className="good small fixed">{t("connected")}</span>}
            </>
          )}
        </ListBox>
      ) : (
        <p className="empty">{configured.value && t("Your SSH configuration names no host. Type one above.")}</p>
      )}
      {busy && tried !== null && isUnderWay && <ConnectionBanner host={tried} />}
      <Failed failure={failure ?? configured.failure} />
      <div className="row actions">
        <span className="grow" />
        <Button className="primary" disabled={busy || offers.length === 0} onClick={() => connect(chosen)}>
          {t("Connect")}
        </Button>
      </div>
    </>
  );
}

/** The known hosts that fit, one of that very name first, and then what was typed. */
export function offersFor(typed: string, known: string[]): string[] {
  const words = typed.trim().toLowerCase();
  const fitting = known.filter((host) => hostName(host).toLowerCase().includes(words));
  const exact = fitting.filter((host) => hostName(host).toLowerCase() === words);
  const own = words === "" || exact.length > 0 ? [] : [toAddress(typed)];
  return [...new Set([...exact, ...fitting, ...own])];
}
