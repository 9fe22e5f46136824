//! What is known of models without asking: sizes, abilities and prices. See `catalogue/NOTICE`.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Provider, Usage};

/// A line a model: the provider's id, a tab, the model's id, a tab, and its JSON. Only the lines asked for are parsed.
const MODELS: &str = include_str!("../catalogue/models.tsv");

/// A field is None where neither the provider nor the catalogue says.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ModelInfo {
    pub id: String,
    pub name: String,
    pub context_window: Option<u64>,
    pub max_output_tokens: Option<u64>,
    pub images: Option<bool>,
    pub tools: Option<bool>,
    pub reasoning: Option<bool>,
    pub price: Option<Price>,
    /// Prices for long requests, each with the input size above which it applies.
    #[serde(skip_serializing)]
    #[ts(skip)]
    pub(crate) tiers: Vec<(u64, Price)>,
    /// A Claude model that takes a thinking budget, and no adaptive thinking.
    #[serde(skip_serializing)]
    #[ts(skip)]
    pub(crate) thinking_budget: bool,
}

/// US dollars for a million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
}

impl ModelInfo {
    /// The catalogue's entry, or one that knows only the id.
    pub(crate) fn of(provider: Provider, id: &str) -> Self {
        let entry = entries(provider).find(|(known, _)| *known == id || known.strip_suffix("@default") == Some(id));
        let known = entry.and_then(|(_, json)| serde_json::from_str(json).ok());
        Self { id: id.into(), ..known.unwrap_or_else(|| Self { name: id.into(), ..Self::default() }) }
    }

    pub(crate) fn all(provider: Provider) -> Vec<Self> {
        entries(provider).map(|(id, _)| Self::of(provider, id)).collect()
    }

    pub(crate) fn cost(&self, usage: &Usage) -> Option<f64> {
        let tier = self.tiers.iter().filter(|(above, _)| usage.input_tokens > *above).max_by_key(|(above, _)| *above);
        // A server that reports no usage has not answered for free.
        let price = tier.map(|(_, price)| *price).or(self.price).filter(|_| usage.input_tokens > 0)?;
        let fresh = usage.input_tokens.saturating_sub(usage.cache_read_tokens + usage.cache_write_tokens);
        let items = [
            (fresh, price.input),
            (usage.cache_read_tokens, price.cache_read.unwrap_or(price.input)),
            (usage.cache_write_tokens, price.cache_write.unwrap_or(price.input)),
            (usage.output_tokens, price.output),
        ];
        Some(items.iter().map(|(tokens, price)| *tokens as f64 * price).sum::<f64>() / 1e6)
    }
}

fn entries(provider: Provider) -> impl Iterator<Item = (&'static str, &'static str)> {
    let id = provider.facts().id;
    MODELS.lines().filter_map(move |line| line.strip_prefix(id)?.strip_prefix('\t')?.split_once('\t'))
}
