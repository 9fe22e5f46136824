import "./extensions.css";
import { t } from "i18next";
import { api, type Stats as Figures } from "../api";
import { useApp } from "../app/store";
import { useChat } from "../chat/store";
import { describeTokens, NO_USAGE } from "../chat/usage";
import { useLoad } from "../kit/async";
import { Failed } from "../kit/Callout";
import { dollars, duration } from "../kit/format";
import { Modal } from "../kit/Modal";
import { Spinner } from "../kit/Spinner";
import { Literal } from "../kit/Visible";

export function Stats() {
  const open = useApp((app) => app.stats);
  const chatId = useChat((chat) => chat.id);
  if (!open) return null;
  return (
    <Modal title={t("Statistics")} onClose={() => useApp.setState({ stats: false })}>
      {chatId ? <Loaded chatId={chatId} /> : <p className="dim">{t("Nothing has happened in this chat yet.")}</p>}
    </Modal>
  );
}

function Loaded({ chatId }: { chatId: string }) {
  const { value, failure } = useLoad(() => api.chatStats({ chatId }), [chatId]);
  if (failure) return <Failed failure={failure} />;
  return value ? <Tables stats={value} /> : <Spinner />;
}

function Tables({ stats }: { stats: Figures }) {
  const { read, changed, linesAdded, linesRemoved } = stats.files;
  const tools = Object.entries(stats.tools);
  const totals = [
    [t("Turns"), stats.turns],
    [t("Model requests"), stats.requests],
    [t("Tokens"), describeTokens({ ...NO_USAGE, ...stats })],
    [t("Cost"), stats.costUsd === null ? t("cost unknown") : dollars(stats.costUsd)],
    [t("Files read"), read],
    [t("Files changed"), `${changed} (+${linesAdded} −${linesRemoved})`],
  ];
  return (
    <div className="stack scrolls" tabIndex={0}>
      <table className="figures">
        <tbody>
          {totals.map(([label, figure]) => (
            <tr key={label}>
              <th scope="row">{label}</th>
              <td>{figure}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {tools.length > 0 && (
        <table className="figures">
          <thead className="dim">
            <tr>
              {[t("Tool"), t("Calls"), t("Failed"), t("Cancelled"), t("Time")].map((label) => (
                <th key={label}>{label}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {tools.map(([name, { calls, failed, cancelled, durationMs }]) => (
              <tr key={name}>
                <th scope="row" className="wrap">
                  <Literal text={name} />
                </th>
                <td>{calls}</td>
                <td>{failed}</td>
                <td>{cancelled}</td>
                <td>{duration(durationMs)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </div>
  );
}
