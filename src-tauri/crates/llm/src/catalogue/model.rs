//! One model's sizes, abilities and prices.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::name::Name;
use crate::Usage;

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
    #[serde(skip)]
    #[ts(skip)]
    pub(crate) stands_for: Option<String>,
    /// The catalogue has this very model, and not just a relative.
    #[serde(skip)]
    #[ts(skip)]
    pub(crate) is_catalogued: bool,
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
    /// The id that says what the model is: a Bedrock profile's own says nothing.
    pub(crate) fn kind(&self) -> String {
        self.stands_for.as_ref().unwrap_or(&self.id).to_lowercase()
    }

    pub(crate) fn is_of(&self, families: &[&str]) -> bool {
        let kind = self.kind();
        families.iter().any(|family| kind.contains(family))
    }

    pub(crate) fn is_mistral(&self) -> bool {
        self.is_of(&["mistral", "mixtral", "devstral", "codestral", "magistral", "ministral", "pixtral"])
    }

    /// From version 5 on, Claude thinks unasked, and its thinking holds only after the very words that it followed.
    pub(crate) fn is_claude_5(&self) -> bool {
        self.is_of(&["claude"]) && Name::of(&self.kind()).version.first().is_some_and(|major| *major >= 5)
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
