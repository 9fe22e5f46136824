//! What a model's id says of it.

use std::sync::LazyLock;

use belay_base::pattern;
use regex::Regex;

/// Regions and makers before the name, and dates and revisions after it.
/// Each start compiles it, which takes several times as long with the digits of every script.
static AROUND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(.*/)?([a-z-]+\.)*|(?-u)([-@](\d{8}|\d{4}-\d\d-\d\d|latest|default))?(-v\d+(:\d+)?)?$")
});
static PIECE: LazyLock<Regex> = LazyLock::new(|| pattern("[a-z]+|[0-9]+"));
/// A relative that is more major versions behind is none.
const MAX_VERSIONS_BEHIND: u32 = 2;

pub(super) struct Name {
    /// The same for `claude-haiku-4-5` and `us.anthropic.claude-haiku-4-5-20251001-v1:0`.
    pub bare: String,
    words: Vec<String>,
    pub version: Vec<u32>,
}

impl Name {
    pub fn of(id: &str) -> Self {
        let bare = AROUND.replace_all(&id.to_lowercase(), "").into_owned();
        let (mut words, mut version) = (Vec::new(), Vec::new());
        for piece in PIECE.find_iter(&bare) {
            match piece.as_str().parse() {
                Ok(number) => version.push(number),
                Err(_) => words.push(piece.as_str().to_owned()),
            }
        }
        Self { bare, words, version }
    }

    /// How much this model is like an `earlier` one of its family. Greater is nearer.
    pub fn likeness(&self, earlier: Self) -> Option<impl Ord + use<>> {
        let behind = self.version.first()?.checked_sub(*earlier.version.first()?)?;
        if self.words.first() != earlier.words.first() || earlier.version > self.version || behind > MAX_VERSIONS_BEHIND
        {
            return None;
        }
        let shared = earlier.words.iter().filter(|word| self.words.contains(word)).count();
        Some((shared, std::cmp::Reverse(earlier.words.len() - shared), earlier.version))
    }
}

/// The number of parameters that an id or a label such as `qwen3-30b-a3b` or `3.1B` names.
pub(crate) fn parameters_in(id: &str) -> Option<u64> {
    let id = id.to_lowercase();
    let pieces = id.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.');
    let billions = pieces.filter_map(|piece| piece.strip_suffix('b')?.parse::<f64>().ok());
    billions.map(|billions| (billions * 1e9) as u64).max()
}
