//! Skills, commands or agents by their names. Of two with one name the later counts, and the other keeps its longer ones.

use std::collections::BTreeMap;

use belay_base::Notice;

use super::found::{Findings, FoundKind, FoundState};

pub(super) struct Item<T> {
    /// The first that stays its own is the one that lists show.
    pub names: Vec<String>,
    /// It holds if nothing else wants it, such as a deep command's last word.
    pub nickname: Option<String>,
    pub path: String,
    pub notes: Vec<Notice>,
    pub value: T,
}

pub(super) struct Shelf<T>(pub Vec<Item<T>>);

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Shelf<T> {
    /// Every name that reaches an item.
    pub fn by_name(&self) -> BTreeMap<&str, &Item<T>> {
        let mut nicknames = BTreeMap::<&str, Vec<&Item<T>>>::new();
        for item in &self.0 {
            item.nickname.iter().for_each(|name| nicknames.entry(name).or_default().push(item));
        }
        let unique = nicknames.into_iter().filter_map(|(name, items)| (items.len() == 1).then(|| (name, items[0])));
        unique.chain(self.0.iter().flat_map(|item| item.names.iter().map(move |name| (name.as_str(), item)))).collect()
    }

    /// Each item, with the name under which it is listed. None for one that later ones have taken all names from.
    pub fn listed(&self) -> Vec<(Option<&str>, &Item<T>)> {
        let by_name = self.by_name();
        let is_own = |item, name: &&String| by_name.get(name.as_str()).is_some_and(|owner| std::ptr::eq(*owner, item));
        self.0
            .iter()
            .map(|item| (item.names.iter().find(|name| is_own(item, name)).map(String::as_str), item))
            .collect()
    }

    pub fn report(&self, kind: impl Fn(&T) -> FoundKind, findings: &mut Findings) {
        let by_name = self.by_name();
        for (name, item) in self.listed() {
            let winner = item.names.first().and_then(|name| by_name.get(name.as_str())).filter(|_| name.is_none());
            let (state, notes) = match winner {
                Some(winner) => (FoundState::NotUsed, vec![Notice::ReplacedBy { path: winner.path.clone() }]),
                None => (FoundState::InUse, item.notes.clone()),
            };
            findings.add(&item.path, kind(&item.value), state, notes).name = name.map(Into::into);
        }
    }
}
