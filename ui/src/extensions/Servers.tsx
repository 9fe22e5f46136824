/** The page of Settings for MCP servers. */

import { api } from "../api";
import "./extensions.css";
import { t } from "i18next";
import { useAction, useInterval, useLoad } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { draftKey, useDraft } from "../kit/drafts";
import { Input, TextArea } from "../kit/Field";
import { ServerCard, WATCH_MS } from "./ServerCard";

const EXAMPLE = '{ "mcpServers": { "db": { "command": "npx", "args": ["…"] } } }';

export function Servers() {
  const { value: servers, failure, reload } = useLoad(api.mcpList, []);
  useInterval(reload, WATCH_MS);
  return (
    <>
      <Failed failure={failure} />
      {servers?.length === 0 && <p className="dim">{t("No servers yet. They give the model more tools.")}</p>}
      {servers?.map((server) => (
        <ServerCard key={server.name} server={server} onChange={reload} />
      ))}
      <AddServers onAdded={reload} />
    </>
  );
}

function AddServers({ onAdded }: { onAdded: () => void }) {
  const [pasted, setPasted] = useDraft(draftKey(null, "server"));
  const [name, setName] = useDraft(draftKey(null, "server name"));
  const action = useAction();
  const add = async () => {
    await api.mcpAdd({ pasted, name });
    setPasted("");
    setName("");
    onAdded();
  };
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        action.run(add);
      }}
    >
      <TextArea
        label={t("Paste a configuration")}
        hint={t("It starts at once, in every workspace, with your rights and no sandbox.")}
        placeholder={EXAMPLE}
        rows={3}
        value={pasted}
        onChange={(event) => setPasted(event.target.value)}
      />
      {action.failure?.code === "invalid_arguments" || name !== "" ? (
        <Input label={t("Name, if the text has none")} value={name} onChange={(event) => setName(event.target.value)} />
      ) : null}
      <Failed failure={action.failure} />
      <div className="row">
        <Button type="submit" disabled={pasted.trim() === "" || action.busy}>
          {t("Add")}
        </Button>
      </div>
    </form>
  );
}
