import "./settings.css";
import { t } from "i18next";
import { Check } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useState } from "react";
import type { ModelChoice, ModelInfo } from "../api";
import { Failed } from "../kit/Callout";
import { amount, dotted } from "../kit/format";
import { isComposing } from "../kit/keys";
import { stepOnKey } from "../kit/ListBox";
import { Spinner } from "../kit/Spinner";
import { type Group, type Offer, useOffers } from "./modelOffers";

type Props = { accounts: string[]; value: ModelChoice | null; onChoose: (choice: ModelChoice) => void };

/** The models that the accounts list. Any other id can be typed. Enter takes the marked one. */
export function ModelList({ accounts, value, onChoose }: Props) {
  const id = useId();
  const [query, setQuery] = useState("");
  const [stepped, setStepped] = useState<number | null>(null);
  const [hasEntered, setEntered] = useState(false);
  const { groups, best, isLoading } = useOffers(accounts, query.trim());
  const offers = groups.flatMap((group) => group.offers);
  const at = stepped ?? (best ? offers.indexOf(best) : -1);
  const marked = offers[at];
  const choose = ({ account, model }: Offer) => onChoose({ account, model });

  // Until the lists are there, what was typed could be part of a name in them.
  useEffect(() => {
    if (!hasEntered || (isLoading && stepped === null && !marked?.info)) return;
    setEntered(false);
    if (marked) choose(marked);
  });
  const onKeyDown = (event: KeyboardEvent) => {
    stepOnKey(event, at, offers.length, setStepped);
    if (event.key === "Enter" && !isComposing(event.nativeEvent)) setEntered(true);
  };
  const option = (offer: Offer) => (
    <button
      key={offer.model}
      id={`${id}-${offers.indexOf(offer)}`}
      type="button"
      className="row item"
      title={offer.model}
      data-highlighted={offer === marked || undefined}
      ref={offer === marked ? reveal : undefined}
      onClick={() => choose(offer)}
    >
      <span className="grow clip">
        {offer.info ? offer.info.name || offer.model : t("Use “{{typed}}”", { typed: offer.model })}
      </span>
      {offer.info && <span className="dim small fixed">{facts(offer.info)}</span>}
      {value?.account === offer.account && value.model === offer.model && <Check />}
    </button>
  );
  return (
    <div className="model-list">
      <input
        className="input"
        data-home
        aria-label={t("Model id")}
        aria-describedby={marked && `${id}-${at}`}
        placeholder={t("Search, or type any model id")}
        spellCheck={false}
        value={query}
        onChange={(event) => {
          setQuery(event.target.value);
          setStepped(null);
          setEntered(false);
        }}
        onKeyDown={onKeyDown}
      />
      <div className="scrolls">
        {groups.map((group) => (
          <div key={group.account}>
            <Heading group={group} />
            {group.offers.map(option)}
            {group.more > 0 && <p className="caption">{t("{{count}} more", { count: group.more })}</p>}
          </div>
        ))}
      </div>
    </div>
  );
}

function Heading({ group: { account, isLoading, failure } }: { group: Group }) {
  const isOfKey = failure?.code === "bad_key";
  return (
    <>
      <h3 className="row caption">
        {account}
        {isLoading && <Spinner />}
      </h3>
      {isOfKey && <Failed failure={failure} />}
      {failure && !isOfKey && (
        <p className="caption wrap">{t("No list of models, so type an id. {{message}}", failure)}</p>
      )}
    </>
  );
}

function reveal(option: HTMLElement | null) {
  option?.scrollIntoView({ block: "nearest" });
}

function facts({ contextWindow, price }: ModelInfo): string {
  const dollars = (usd: number) => `$${Number(usd.toPrecision(3))}`;
  return dotted(
    contextWindow !== null && amount(contextWindow),
    price && `${dollars(price.input)} / ${dollars(price.output)}`,
  );
}
