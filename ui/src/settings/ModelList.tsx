import "./settings.css";
import { t } from "i18next";
import { Check } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, type ModelChoice, type ModelInfo } from "../api";
import { useLoad } from "../kit/async";
import { amount, dotted } from "../kit/format";
import { isComposing } from "../kit/keys";
import { Spinner } from "../kit/Spinner";

const MAX_SHOWN = 100;

type Props = { accounts: string[]; value: ModelChoice | null; onChoose: (choice: ModelChoice) => void };

/** The models that the accounts list. Any other id can be typed. */
export function ModelList({ accounts, value, onChoose }: Props) {
  const [query, setQuery] = useState("");
  const typed = query.trim();
  const first = accounts.find((account) => account === value?.account) ?? accounts[0];
  return (
    <div className="model-list">
      <input
        className="input"
        aria-label={t("Model id")}
        placeholder={t("Search, or type any model id")}
        spellCheck={false}
        value={query}
        onChange={(event) => setQuery(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || isComposing(event.nativeEvent) || !first || !typed) return;
          onChoose({ account: first, model: typed });
        }}
      />
      <div className="scrolls">
        {accounts.map((account) => (
          <Models key={account} account={account} typed={typed} value={value} onChoose={onChoose} />
        ))}
      </div>
    </div>
  );
}

function Models({ account, typed, value, onChoose }: Omit<Props, "accounts"> & { account: string; typed: string }) {
  const { value: models, failure } = useLoad(() => api.modelList({ name: account }), [account]);
  const words = typed.toLowerCase().split(/\s+/);
  const found =
    models?.filter(({ id, name }) => words.every((word) => `${id} ${name}`.toLowerCase().includes(word))) ?? [];
  const item = (model: string, children: ReactNode) => (
    <button key={model} type="button" className="row item" title={model} onClick={() => onChoose({ account, model })}>
      {children}
      {value?.account === account && value.model === model && <Check />}
    </button>
  );
  return (
    <>
      <h3 className="row caption">
        {account}
        {!models && !failure && <Spinner />}
      </h3>
      {failure && <p className="caption wrap">{t("No list of models, so type an id. {{message}}", failure)}</p>}
      {found.slice(0, MAX_SHOWN).map((model) =>
        item(
          model.id,
          <>
            <span className="grow clip">{model.name || model.id}</span>
            <span className="dim small fixed">{facts(model)}</span>
          </>,
        ),
      )}
      {found.length > MAX_SHOWN && (
        <p className="caption">{t("{{count}} more", { count: found.length - MAX_SHOWN })}</p>
      )}
      {typed &&
        !found.some(({ id }) => id === typed) &&
        item(typed, <span className="clip">{t("Use “{{typed}}”", { typed })}</span>)}
    </>
  );
}

function facts({ contextWindow, price }: ModelInfo): string {
  const dollars = (usd: number) => `$${Number(usd.toPrecision(3))}`;
  return dotted(
    contextWindow !== null && amount(contextWindow),
    price && `${dollars(price.input)} / ${dollars(price.output)}`,
  );
}
