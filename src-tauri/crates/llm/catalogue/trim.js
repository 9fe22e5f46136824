// Makes models.tsv from models.dev's data: node trim.js models.json > models.tsv
import { readFileSync } from "node:fs";

// Each provider's key in models.dev's api.json, then in the copy that the rig-core crate ships.
const SOURCES = {
  anthropic: ["anthropic"],
  openai: ["openai"],
  openrouter: ["openrouter"],
  deepseek: ["deepseek"],
  gemini: ["google", "gcp.gemini"],
  vertex: ["google-vertex", "google-vertex-anthropic", "vertexai"],
  bedrock: ["amazon-bedrock", "aws_bedrock"],
};

const price = (cost) => ({
  input: cost.input,
  output: cost.output,
  cacheRead: cost.cache_read,
  cacheWrite: cost.cache_write,
});

const data = JSON.parse(readFileSync(process.argv[2], "utf8"));
for (const [provider, keys] of Object.entries(SOURCES)) {
  for (const [id, model] of keys.flatMap((key) => Object.entries(data[key]?.models ?? {}))) {
    if (!model.tool_call || model.modalities.output?.includes("text") === false) continue;
    if (provider === "vertex" && !/^(gemini|claude)/.test(id)) continue;
    const takesBudget = model.reasoning_options?.some((option) => option.type === "budget_tokens");
    const entry = {
      name: model.name,
      contextWindow: model.limit?.input || model.limit?.context || undefined,
      maxOutputTokens: model.limit?.output || undefined,
      images: model.modalities.input?.includes("image"),
      tools: true,
      reasoning: model.reasoning,
      price: model.cost && price(model.cost),
      tiers: model.cost?.tiers?.map((tier) => [tier.tier.size, price({ ...model.cost, ...tier })]),
      thinkingBudget: (id.includes("claude") && takesBudget && !id.includes("4-6")) || undefined,
    };
    console.log([provider, id, JSON.stringify(entry)].join("\t"));
  }
}
