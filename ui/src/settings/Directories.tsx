import { t } from "i18next";
import { api } from "../api";
import { useAction } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { draftKey, useDraft } from "../kit/drafts";
import { Literal } from "../kit/Visible";
import { Origin, useInForce } from "./inForce";

export function Directories() {
  const { value, failure, reload } = useInForce();
  const folders = value?.directories ?? [];
  const [typed, setTyped] = useDraft(draftKey(null, "directory"));
  const action = useAction();
  const add = async () => {
    await api.directoryAdd({ path: typed.trim() });
    setTyped("");
    reload();
  };
  return (
    <>
      <p className="dim">{t("Besides this workspace, the model may read these folders.")}</p>
      {folders.length === 0 && <p className="dim">{t("No folder is added yet.")}</p>}
      {folders.length > 0 && (
        <div className="card">
          {folders.map(({ source, path, commandsWrite }) => (
            <div key={`${source}:${commandsWrite}:${path}`} className="row card-row">
              <Literal className="grow wrap" text={path} />
              <span className={commandsWrite ? "warning" : "dim small fixed"}>
                {commandsWrite ? t("commands can write") : t("read only")}
              </span>
              <Origin
                source={source}
                name={path}
                onRemove={() => action.run(() => api.directoryRemove({ path }).then(reload))}
              />
            </div>
          ))}
        </div>
      )}
      <form
        className="row actions"
        onSubmit={(event) => {
          event.preventDefault();
          action.run(add);
        }}
      >
        <input
          className="input"
          aria-label={t("Folder")}
          placeholder="~/.cargo/registry"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <Button type="submit" disabled={typed.trim() === "" || action.busy}>
          {t("Add")}
        </Button>
      </form>
      <Failed failure={failure ?? action.failure} />
    </>
  );
}
