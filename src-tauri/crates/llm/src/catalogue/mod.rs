//! What is known of models without asking: sizes, abilities and prices. See `catalogue/NOTICE`.

mod extract;
mod model;
mod name;

pub use self::model::{ModelInfo, Price};
use self::name::Name;
pub(crate) use self::name::parameters_in;
use crate::Provider;

const BUNDLED: &str = include_str!("../../catalogue/models.tsv");

/// A line a model: the provider's id, a tab, the model's id, a tab, and its JSON. Only the lines asked for are parsed.
const CLAUDE_SIZES: [&str; 4] = ["haiku", "sonnet", "opus", "fable"];
const MAKERS: [&str; 3] = ["claude", "gemini", "gpt"];

#[derive(Default)]
pub struct Catalogue {
    /// What the user has downloaded. It comes before the bundled lines.
    pub lines: String,
}

impl Catalogue {
    /// The model's entry, or its sizes by its family, or only its id.
    pub(crate) fn model(&self, provider: Provider, id: &str) -> ModelInfo {
        let known = self.entry(provider, id).or_else(|| self.relative(provider, id));
        ModelInfo { id: id.into(), ..known.unwrap_or_else(|| ModelInfo { name: id.into(), ..ModelInfo::default() }) }
    }

    pub(crate) fn all(&self, provider: Provider) -> Vec<ModelInfo> {
        let ids: std::collections::BTreeSet<_> = self.entries(provider).map(|(id, _)| id).collect();
        ids.into_iter().map(|id| self.model(provider, id)).collect()
    }

    /// The id that `name` stands for on an account that serves the model `own`.
    pub(crate) fn named_beside(&self, provider: Provider, own: &str, name: &str) -> Option<String> {
        let (own_name, wanted) = (own.to_lowercase(), name.to_lowercase());
        if CLAUDE_SIZES.contains(&wanted.as_str()) {
            if own_name.contains(&wanted) {
                return Some(own.into());
            }
            let ids = self.entries(provider).map(|(id, _)| id);
            let of_size = ids.filter(|id| own_name.contains("claude") && id.contains(&wanted));
            return of_size.max_by_key(|id| (Name::of(id).version, std::cmp::Reverse(id.len()))).map(Into::into);
        }
        let is_other_makers = MAKERS.iter().any(|maker| wanted.contains(maker) && !own_name.contains(maker));
        (!is_other_makers || self.entries(provider).any(|(id, _)| id == name)).then(|| name.into())
    }

    fn entry(&self, provider: Provider, id: &str) -> Option<ModelInfo> {
        let exact = self.entries(provider).filter(|(known, _)| *known == id).find_map(|(_, json)| parse(json));
        let found = exact.or_else(|| {
            let bare = Name::of(id).bare;
            self.entries(provider).filter(|(known, _)| Name::of(known).bare == bare).find_map(|(_, json)| parse(json))
        });
        Some(ModelInfo { is_catalogued: true, ..found? })
    }

    /// A price is never guessed, and no ability is ruled out.
    fn relative(&self, provider: Provider, id: &str) -> Option<ModelInfo> {
        let name = Name::of(id);
        let relatives =
            self.entries(provider).filter_map(|(known, json)| Some((name.likeness(Name::of(known))?, json)));
        let nearest = parse(relatives.max_by(|one, other| one.0.cmp(&other.0))?.1)?;
        Some(ModelInfo {
            name: id.into(),
            context_window: nearest.context_window,
            max_output_tokens: nearest.max_output_tokens,
            reasoning: nearest.reasoning.filter(|reasons| *reasons),
            thinking_budget: nearest.thinking_budget,
            ..ModelInfo::default()
        })
    }

    fn entries(&self, provider: Provider) -> impl Iterator<Item = (&str, &str)> {
        // A deployment is usually named after its model.
        let id = if provider == Provider::Azure { Provider::OpenAi } else { provider }.facts().id;
        let lines = self.lines.lines().chain(BUNDLED.lines());
        lines.filter_map(move |line| line.strip_prefix(id)?.strip_prefix('\t')?.split_once('\t'))
    }
}

fn parse(json: &str) -> Option<ModelInfo> {
    serde_json::from_str(json).ok()
}
