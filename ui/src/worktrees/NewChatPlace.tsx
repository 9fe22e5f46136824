import "./worktrees.css";
import { t } from "i18next";
import { Plus, X } from "lucide-react";
import type { ModelChoice } from "../api";
import { IconButton } from "../kit/Button";
import { Choice } from "../kit/Menu";
import { Spinner } from "../kit/Spinner";
import { ModelPicker } from "../settings/ModelPicker";
import { type Place, useMaking, usePlace } from "./place";

const FEWEST_MODELS = 2;
const MOST_MODELS = 4;

export function NewChatPlace({ model }: { model: ModelChoice | null }) {
  const [place, setPlace] = usePlace();
  const { isMaking } = useMaking();
  const choose = (type: Place["type"]) =>
    setPlace(type === "models" ? { type, models: model ? [model, model] : [] } : { type });
  if (isMaking) {
    return (
      <p className="row new-place" role="status">
        <Spinner />
        {t("Copying the folder, and setting it up…")}
      </p>
    );
  }
  return (
    <div className="row new-place">
      <Choice<Place["type"]>
        name={t("Where")}
        value={place.type}
        values={["folder", "worktree", "models"]}
        describe={describePlace}
        onChange={choose}
      />
      {place.type === "models" && (
        <Models models={place.models} onChange={(models) => setPlace({ ...place, models })} />
      )}
    </div>
  );
}

function Models({ models, onChange }: { models: ModelChoice[]; onChange: (models: ModelChoice[]) => void }) {
  return (
    <>
      {models.map((model, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: one model can be tried twice
        <span key={at} className="row tried-model">
          <ModelPicker
            name={t("Model {{number}}", { number: at + 1 })}
            value={model}
            onChange={(choice) => onChange(models.with(at, choice))}
          />
          {models.length > FEWEST_MODELS && (
            <IconButton
              icon={X}
              label={t("Leave out {{model}}", model)}
              onClick={() => onChange(models.toSpliced(at, 1))}
            />
          )}
        </span>
      ))}
      {models.length < MOST_MODELS && (
        <IconButton icon={Plus} label={t("Add a model")} onClick={() => onChange([...models, ...models.slice(-1)])} />
      )}
    </>
  );
}

function describePlace(type: Place["type"]) {
  return {
    folder: { label: t("In this folder"), hint: t("The agent changes your files.") },
    worktree: { label: t("In a worktree"), hint: t("It works in a copy, and you bring its changes over.") },
    models: { label: t("With several models"), hint: t("Each tries it in a worktree, and you compare them.") },
  }[type];
}
