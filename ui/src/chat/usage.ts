import { t } from "i18next";
import { amount, dollars, dotted } from "../kit/format";

type Tokens = { inputTokens: number; outputTokens: number; cachedTokens: number };

/** `knownUsd` is the cost of the replies that had a price. */
export type Usage = Tokens & { replies: number; unpriced: number; knownUsd: number };

/** By a reply or a sub-task. */
export type Used = Tokens & { costUsd: number | null };

export const NO_USAGE: Usage = {
  inputTokens: 0,
  outputTokens: 0,
  cachedTokens: 0,
  replies: 0,
  unpriced: 0,
  knownUsd: 0,
};

export function addUsage(sum: Usage, reply: Used): Usage {
  return {
    ...addCost(sum, reply.costUsd),
    inputTokens: sum.inputTokens + reply.inputTokens,
    outputTokens: sum.outputTokens + reply.outputTokens,
    cachedTokens: sum.cachedTokens + reply.cachedTokens,
    replies: sum.replies + 1,
  };
}

/** A summary adds its cost, but no tokens. */
export function addCost(sum: Usage, costUsd: number | null): Usage {
  return { ...sum, unpriced: sum.unpriced + (costUsd === null ? 1 : 0), knownUsd: sum.knownUsd + (costUsd ?? 0) };
}

export function describeCost({ unpriced, knownUsd }: Usage): string {
  if (unpriced === 0) return dollars(knownUsd);
  return knownUsd > 0 ? t("{{cost}} + unknown", { cost: dollars(knownUsd) }) : t("cost unknown");
}

export function describeTokens({ inputTokens, outputTokens, cachedTokens }: Usage): string {
  return dotted(
    t("{{tokens}} tokens in", { tokens: amount(inputTokens) }),
    cachedTokens > 0 && t("{{tokens}} cached", { tokens: amount(cachedTokens) }),
    t("{{tokens}} out", { tokens: amount(outputTokens) }),
  );
}
