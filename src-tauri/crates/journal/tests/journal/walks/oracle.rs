//! Judges a walk by the tree alone. Each line is a token like no other: `u` and a number by the user, `a` by the agent.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use belay_journal::UndoOutcome;

use crate::site::Site;

/// Each text file's content. Archives, ballast and `.git` are left out.
pub type Texts = BTreeMap<String, String>;

#[derive(Clone, Copy, PartialEq)]
pub enum Doer {
    User,
    Agent,
    Looking,
    /// Of all that is not kept, or of a hunk that is not.
    Revert,
    Undo,
    Redo,
    /// An undo or redo with a choice to overwrite or include, or a restore.
    Insisting,
}

#[derive(Default)]
pub struct Oracle {
    pub texts: Texts,
    /// The user's, unless they removed it themselves.
    precious: BTreeSet<String>,
    kept: BTreeSet<String>,
    reverted: BTreeSet<String>,
    /// These were put somewhere a second time, as by a rename or from an archive. That copy is its maker's.
    carried: BTreeSet<String>,
    /// How many were found only in the history, were kept, and were reverted.
    pub counts: [usize; 3],
}

impl Oracle {
    pub fn keep(&mut self, tokens: impl Iterator<Item = String>) {
        let present = places(&self.texts);
        let before = self.kept.len();
        self.kept.extend(tokens.filter(|token| present.contains_key(token.as_str())));
        self.counts[1] += self.kept.len() - before;
    }

    /// `carries` says that the step may move lines between files, or bring old ones back.
    pub fn judge(&mut self, site: &Site, doer: Doer, carries: bool) -> Result<(), String> {
        let texts = texts(site.files.root());
        let old_texts = std::mem::replace(&mut self.texts, texts.clone());
        let (before, after) = (places(&old_texts), places(&texts));
        let gone: Vec<_> =
            before.keys().filter(|token| !after.contains_key(*token)).map(|token| token.to_string()).collect();
        let come: Vec<_> =
            after.keys().filter(|token| !before.contains_key(*token)).map(|token| token.to_string()).collect();
        let is_plain = |token: &&String| !self.carried.contains(*token);
        let broken = |what: &str, token: Option<&String>| token.map_or(Ok(()), |token| Err(format!("{what}: {token}")));

        if doer == Doer::Looking && old_texts != texts {
            return Err("looking changed the tree".into());
        }
        if matches!(doer, Doer::Revert | Doer::Undo) {
            broken("a line of the user's went", gone.iter().filter(is_plain).find(|token| token.starts_with('u')))?;
            broken("a reverted line returned", come.iter().find(|token| self.reverted.contains(*token)))?;
        }
        if doer == Doer::Revert {
            broken("a kept line went", gone.iter().find(|token| self.kept.contains(*token)))?;
        }
        if let Some((token, _)) =
            after.iter().find(|(token, names)| !carries && names.len() > 1 && !self.carried.contains(**token))
        {
            return Err(format!("a line is there twice: {token}"));
        }
        if let Some(line) = texts.values().flat_map(|text| text.lines()).find(|line| !is_token(line)) {
            return Err(format!("a line is garbled: {line}"));
        }

        if matches!(doer, Doer::Revert | Doer::Undo) {
            let reverted: Vec<_> = gone.iter().filter(is_plain).cloned().collect();
            self.counts[2] += reverted.len();
            self.reverted.extend(reverted);
        }
        if carries {
            let arrived = after.iter().filter(|(token, names)| before.get(*token) != Some(names));
            self.carried.extend(arrived.map(|(token, _)| token.to_string()));
        }
        self.reverted.retain(|token| !after.contains_key(token.as_str()));
        let count = |places: &BTreeMap<&str, Vec<&str>>, token: &str| places.get(token).map_or(0, Vec::len);
        // Git can take a line out of one file, and bring its twin back in another.
        let is_taken_out = |token: &str| {
            let has = |text: &String| text.lines().any(|line| line == token);
            old_texts.iter().any(|(path, old)| has(old) && texts.get(path).is_some_and(|new| !has(new)))
        };
        let has_stayed = |token: &str| count(&before, token) == count(&after, token) && !is_taken_out(token);
        self.kept.retain(|token| count(&after, token) > 0 && (doer == Doer::Revert || has_stayed(token)));
        if doer == Doer::User {
            self.precious.retain(|token| !gone.contains(token));
            self.precious.extend(come.into_iter().filter(|token| token.starts_with('u')));
        } else if gone.iter().any(|token| self.precious.contains(token)) {
            self.find_all(site)?;
        }
        Ok(())
    }

    /// Each of the user's lines is in the tree or in the history.
    pub fn find_all(&mut self, site: &Site) -> Result<usize, String> {
        let present = places(&self.texts);
        let mut missing: BTreeSet<_> =
            self.precious.iter().filter(|token| !present.contains_key(token.as_str())).cloned().collect();
        let count = missing.len();
        for version in site.journal.versions(".").unwrap().iter().filter(|version| version.path.ends_with(".txt")) {
            if missing.is_empty() {
                break;
            }
            let diff = site.journal.review_version(&version.path, &version.version, None).unwrap().diff;
            for line in diff.hunks.iter().flat_map(|hunk| &hunk.lines) {
                missing.remove(&line.text);
            }
        }
        missing.first().map_or(Ok(count), |token| Err(format!("lost from the tree and the history: {token}")))
    }
}

/// What an outcome says is so, and no file changed that it does not name.
pub fn check_report(site: &Site, before: &Texts, outcome: &UndoOutcome) -> Result<(), String> {
    let exists = |path: &String| site.files.root().join(path).exists();
    let is_refilled = |path: &String| outcome.moved.iter().any(|moved| Path::new(path).starts_with(&moved.to));
    let is_untrue = outcome.restored.iter().any(|path| !exists(path))
        || outcome.deleted.iter().any(|path| exists(path) && !is_refilled(path));
    let after = texts(site.files.root());
    let is_named = |path: &String| {
        let is_moved = outcome
            .moved
            .iter()
            .any(|moved| [&moved.from, &moved.to].iter().any(|end| Path::new(path).starts_with(end)));
        is_moved || outcome.restored.contains(path) || outcome.deleted.contains(path)
    };
    let has_unnamed =
        before.keys().chain(after.keys()).any(|path| before.get(path) != after.get(path) && !is_named(path));
    if is_untrue || has_unnamed || !outcome.failures.is_empty() {
        Err(format!("a wrong report: {outcome:?}"))
    } else {
        Ok(())
    }
}

pub fn texts(root: &Path) -> Texts {
    let (mut texts, mut folders) = (Texts::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.extension().is_some_and(|extension| extension == "txt") {
                texts.insert(
                    path.strip_prefix(root).unwrap().to_str().unwrap().into(),
                    fs::read_to_string(&path).unwrap(),
                );
            } else if path.is_dir() && !path.ends_with(".git") {
                folders.push(path);
            }
        }
    }
    texts
}

/// The names of the files that hold each token. Moving a folder changes none.
fn places(texts: &Texts) -> BTreeMap<&str, Vec<&str>> {
    let mut places: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (path, text) in texts {
        text.lines().for_each(|token| places.entry(token).or_default().push(path.rsplit('/').next().unwrap()));
    }
    places
}

fn is_token(line: &str) -> bool {
    line.strip_prefix(['u', 'a']).is_some_and(|number| number.parse::<u32>().is_ok())
}
