import { t } from "i18next";
import { KeyRound } from "lucide-react";
import { api } from "../api";
import { refresh } from "../app/connect";
import { useAction } from "../kit/async";
import { Button } from "../kit/Button";
import { Callout, Failed } from "../kit/Callout";
import { Modal } from "../kit/Modal";
import { report } from "../kit/toast";
import { hostName } from "./address";
import { Connection } from "./Connection";
import { inspectHost, useHostStatus } from "./store";

/** One host's connection and the keys that it was lent, with the ways to end both. */
export function HostDialog({ host }: { host: string }) {
  const status = useHostStatus(host);
  const lent = status?.lent ?? [];
  const { run, busy, failure } = useAction();
  const close = () => inspectHost(null);
  const disconnect = async (forget: boolean) => {
    await api.hostDisconnect({ host, forget });
    close();
    // Its folder may have been the one on show.
    if (forget) report(refresh());
  };
  return (
    <Modal title={t("Connection to {{host}}", { host: hostName(host) })} onClose={close}>
      <Connection host={host} />
      <section className="card">
        <h3 className="card-head">{t("Lent keys")}</h3>
        {lent.map((account) => (
          <div key={account} className="row card-row">
            <KeyRound className="dim" />
            <span className="grow clip">{account}</span>
            <span className="dim small">{t("only in its memory")}</span>
          </div>
        ))}
        {lent.length === 0 && <p className="card-row dim">{t("No key is lent to this host.")}</p>}
      </section>
      <p className="dim">
        {t(
          "After Disconnect, its turns and jobs go on. Forget also takes your keys back, and takes its folders off the recent ones. Its files and chats stay there.",
        )}
      </p>
      {lent.length > 0 && status?.phase !== "connected" && (
        <Callout
          text={t("Without a connection, Forget can't reach the keys. They stay there until Belay ends on that host.")}
        />
      )}
      <Failed failure={failure} />
      <div className="row actions">
        <Button disabled={busy} onClick={() => run(() => disconnect(true))}>
          {t("Forget")}
        </Button>
        <span className="grow" />
        <Button
          disabled={busy || !status || status.phase === "disconnected"}
          onClick={() => run(() => disconnect(false))}
        >
          {t("Disconnect")}
        </Button>
      </div>
    </Modal>
  );
}
