/** The models that fit what the user has typed, account by account. */

import { useEffect, useState } from "react";
import { api, asFailure, type Failure, type ModelChoice, type ModelInfo } from "../api";

const MAX_SHOWN = 100;

/** Without `info`, it is the typed text itself. */
export type Offer = ModelChoice & { info?: ModelInfo };
export type Group = { account: string; offers: Offer[]; more: number; isLoading: boolean; failure?: Failure };

type Listing = { models?: ModelInfo[]; failure?: Failure };

export function useOffers(accounts: string[], typed: string) {
  const listings = useListings(accounts);
  const groups = accounts.map((account) => groupOf(account, listings.get(account), typed));
  const offers = typed === "" ? [] : groups.flatMap((group) => group.offers);
  const listed = offers.filter((offer) => offer.info);
  // A sentence was more likely meant for the composer, so it takes a click.
  const asTyped = /\s/.test(typed) ? undefined : offers[0];
  const best = listed.find((offer) => offer.model === typed) ?? listed[0] ?? asTyped;
  return { groups, best, isLoading: groups.some((group) => group.isLoading) };
}

function useListings(accounts: string[]): Map<string, Listing> {
  const [listings, setListings] = useState(new Map<string, Listing>());
  const names = JSON.stringify(accounts);
  useEffect(() => {
    for (const name of JSON.parse(names) as string[]) {
      const keep = (listing: Listing) => setListings((known) => new Map(known).set(name, listing));
      api.modelList({ name }).then(
        (models) => keep({ models }),
        (thrown) => keep({ failure: asFailure(thrown) }),
      );
    }
  }, [names]);
  return listings;
}

function groupOf(account: string, listing: Listing | undefined, typed: string): Group {
  const words = typed.toLowerCase().split(/\s+/);
  const fits = ({ id, name }: ModelInfo) => words.every((word) => `${id} ${name}`.toLowerCase().includes(word));
  const found = listing?.models?.filter(fits) ?? [];
  const offers: Offer[] = found.slice(0, MAX_SHOWN).map((info) => ({ account, model: info.id, info }));
  if (typed !== "" && !offers.some(({ model }) => model === typed)) offers.push({ account, model: typed });
  return { account, offers, more: found.length - MAX_SHOWN, isLoading: !listing, failure: listing?.failure };
}
