import { t } from "i18next";
import { api, type Failure } from "../../api";
import { useAction, useLoad } from "../../kit/async";
import { Button } from "../../kit/Button";
import { Failed } from "../../kit/Callout";
import { Literal } from "../../kit/Visible";
import { explainRefusal } from "../../locales/backend";

export function CallFailure({ failure }: { failure: Failure | null | undefined }) {
  const text = failure && explainRefusal(failure);
  if (!failure || !text) return null;
  return (
    <div className="call-failure">
      <p className="wrap scrolls">{text}</p>
      {failure.code === "outside_workspace" && failure.folder && <FolderOffer folder={failure.folder} />}
    </div>
  );
}

function FolderOffer({ folder }: { folder: string }) {
  const known = useLoad(api.directoryList, []);
  const add = useAction();
  if (known.value?.includes(folder)) return <p className="good">{t("The model can now read this folder.")}</p>;
  return (
    <>
      <Button
        disabled={add.busy}
        title={folder}
        onClick={() => add.run(() => api.directoryAdd({ path: folder }).then(known.reload))}
      >
        {t("Let the model read")}
        <Literal className="clip" text={folder} />
      </Button>
      <Failed failure={add.failure} />
    </>
  );
}
