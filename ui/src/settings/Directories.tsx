import { t } from "i18next";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { api } from "../api";
import { useAction, useLoad } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { Literal } from "../kit/Visible";

export function Directories() {
  const { value: paths = [], failure, reload } = useLoad(api.directoryList, []);
  const [typed, setTyped] = useState("");
  const action = useAction();
  const add = async () => {
    await api.directoryAdd({ path: typed.trim() });
    setTyped("");
    reload();
  };
  return (
    <>
      <p className="dim">{t("Besides this workspace, the model may read these folders. It can't edit them.")}</p>
      {paths.length === 0 && <p className="dim">{t("No folder is added yet.")}</p>}
      {paths.length > 0 && (
        <div className="card">
          {[...new Set(paths)].map((path) => (
            <div key={path} className="row card-row">
              <Literal className="grow wrap" text={path} />
              <IconButton
                icon={Trash2}
                label={t("Remove {{name}}", { name: path })}
                onClick={() => action.run(() => api.directoryRemove({ path }).then(reload))}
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
