//! Which files a word could name. This looks at names only, and opens no file.

use std::cell::Cell;
use std::path::{Component, Path, PathBuf};

use belay_workspace::{PathPattern, from_git_bash, is_secret, real_path};

use crate::syntax::Word;

const MAX_FOLDERS: usize = 16;
const MAX_PATH_BYTES: usize = 1_000;
/// For one command line, in folders on the way to each path that it names. A line that needs more is refused.
const MAX_STEPS: usize = 200_000;
/// For one command line, in names that its globs are tried on. Beyond it, what they match is not known.
const MAX_LISTED: usize = 20_000;
const LISTED_FOR_A_GLOB: usize = 50;

/// The folders that a part could run in. Any `cd` before it may have failed, or have been in a subshell.
#[derive(Clone)]
pub(super) struct Folders {
    root: PathBuf,
    /// The likeliest comes last.
    possible: Vec<PathBuf>,
    /// A `cd` led to a folder that is not among them.
    lost: bool,
    steps: Cell<usize>,
    listed: Cell<usize>,
    is_on_windows: bool,
}

impl Folders {
    pub fn new(cwd: &Path, root: &Path, is_on_windows: bool) -> Self {
        Self {
            root: root.into(),
            possible: vec![cwd.into()],
            lost: false,
            steps: 0.into(),
            listed: 0.into(),
            is_on_windows,
        }
    }

    /// Follows a `cd`, and tells whether it stays in the workspace.
    pub fn enter(&mut self, target: Option<&Word>) -> bool {
        let home = Word { text: "~".into(), ..Word::default() };
        let target = target.unwrap_or(&home);
        let named = if target.text == "-" || target.glob { Vec::new() } else { self.spelled(target, &target.text) };
        // The likeliest may be a folder that the line itself makes.
        let entered = named.iter().filter(|path| path.is_dir() || Some(*path) == named.last());
        let entered: Vec<_> = entered.map(|path| without_dots(path)).collect();
        self.lost |= entered.is_empty() || self.possible.len() + entered.len() > MAX_FOLDERS;
        let is_inside = |path: &PathBuf| real_path(path).is_ok_and(|real| real.starts_with(&self.root));
        let inside = !self.lost && entered.last().is_some_and(is_inside);
        self.possible.retain(|folder| !entered.contains(folder));
        self.possible.extend(entered);
        self.possible.drain(..self.possible.len().saturating_sub(MAX_FOLDERS));
        inside
    }

    /// Wherever a `cd` may have led, it is in the workspace.
    pub fn are_inside(&self) -> bool {
        !self.lost && self.possible.iter().all(|folder| self.holds(folder))
    }

    pub fn holds(&self, path: &Path) -> bool {
        real_path(path).is_ok_and(|real| real.starts_with(&self.root))
    }

    /// Only to look at such a path, Windows would sign in to its host as the user.
    pub fn is_on_another_host(&self, text: &str) -> bool {
        self.is_on_windows && text.chars().take_while(|next| matches!(next, '/' | '\\')).count() > 1
    }

    pub fn is_root(&self, path: &Path) -> bool {
        real_path(path).is_ok_and(|real| real == self.root)
    }

    /// Whether `path` is in the workspace, or holds it. A glob may stand for any name.
    pub fn overlaps(&self, path: &Path, is_glob: bool) -> bool {
        let known: PathBuf =
            path.iter().take_while(|name| !is_glob || !PathPattern::is_glob(&name.to_string_lossy())).collect();
        known.starts_with(&self.root) || self.root.starts_with(known)
    }

    pub fn is_overworked(&self) -> bool {
        self.steps.get() > MAX_STEPS
    }

    pub fn gave_up_on_globs(&self) -> bool {
        self.listed.get() > MAX_LISTED
    }

    pub fn is_lost(&self) -> bool {
        self.lost
    }

    /// A `cd` came before, which may have failed.
    pub fn has_choice(&self) -> bool {
        self.possible.len() > 1
    }

    /// What `word` names if each `cd` worked. Where nothing is there, the `cd` may have been in a subshell.
    pub fn likeliest(&self, word: &Word) -> Vec<PathBuf> {
        if word.text.is_empty() || (self.lost && !word.text.starts_with('/')) {
            return Vec::new();
        }
        let spelled = self.spelled(word, &word.text);
        let found = |path: &PathBuf| if word.glob { self.matching(path) } else { vec![path.clone()] };
        let exists = |paths: &Vec<PathBuf>| paths.iter().any(|path| path.symlink_metadata().is_ok());
        let existing = spelled.iter().rev().map(found).find(exists);
        let paths = existing.unwrap_or_else(|| spelled.last().filter(|_| !word.glob).into_iter().cloned().collect());
        paths.iter().map(|path| without_dots(path)).collect()
    }

    /// The folder that `word` names, as `x` or as `x/*`, if each `cd` worked.
    pub fn wholly_named(&self, word: &Word) -> Vec<PathBuf> {
        let everything_in =
            word.text.strip_suffix('*').filter(|rest| word.glob && (rest.is_empty() || rest.ends_with('/')));
        let text = everything_in.unwrap_or(&word.text);
        if word.text.is_empty() || word.text.starts_with('-') || (self.lost && !text.starts_with(['/', '~', '$'])) {
            return Vec::new();
        }
        self.spelled(word, text).pop().iter().map(|path| without_dots(path)).collect()
    }

    pub fn written(&self, word: &Word) -> Vec<PathBuf> {
        if word.glob || (self.lost && !word.text.starts_with('/')) {
            return Vec::new();
        }
        let paths: Vec<_> = self.spelled(word, &word.text);
        // Where there is a choice, a folder that does not exist is one that the line did not enter.
        let has_folder = |path: &&PathBuf| path.parent().is_some_and(Path::is_dir) || Some(*path) == paths.last();
        let paths: Vec<_> = paths.iter().filter(has_folder).flat_map(|path| both_names(path)).collect();
        // No rule for a file could name the workspace itself.
        if paths.iter().all(|path| *path == self.root) { Vec::new() } else { paths }
    }

    /// The files that `word` names, also as in `--file=x`, `HEAD:x` or `@x`. With `within`, also those in a folder.
    pub fn existing(&self, word: &Word, within: bool) -> Vec<PathBuf> {
        let value = word.text.rsplit_once(['=', ':', '@']).map(|(_, value)| value).filter(|value| !value.is_empty());
        let mut found = Vec::new();
        for text in [word.text.as_str()].into_iter().chain(value) {
            for path in self.spelled(word, text) {
                found.extend(if word.glob { self.matching(&path) } else { vec![path] });
            }
        }
        if within {
            found.extend(found.iter().flat_map(|folder| self.entries(folder)).collect::<Vec<_>>());
        }
        // In `$folder/.env` the name tells enough.
        let by_name = word.text.rsplit_once('/').filter(|(_, name)| word.expands && is_secret(name.as_ref()));
        let files = found.iter().filter(|path| path.is_file()).flat_map(|path| both_names(path));
        files.chain(by_name.map(|_| PathBuf::from(&word.text))).collect()
    }

    fn spelled(&self, word: &Word, text: &str) -> Vec<PathBuf> {
        if self.is_on_another_host(text) {
            return Vec::new();
        }
        let on_a_drive = from_git_bash(text).filter(|_| self.is_on_windows);
        let text = on_a_drive.as_deref().unwrap_or(text);
        let after_home = ["~", "$HOME", "${HOME}"].iter().find_map(|home| text.strip_prefix(home));
        let after_home = after_home.filter(|rest| rest.is_empty() || rest.starts_with('/'));
        // A tilde in quotes is a plain name.
        let after_home =
            after_home.filter(|_| if text.starts_with('~') { !word.quoted || text != "~" } else { word.expands });
        let rest = after_home.unwrap_or(text);
        let unknown = word.expands && (rest.contains(['$', '`', '\\', '(']) || (after_home.is_none() && !word.glob));
        if unknown || self.is_overworked() || (after_home.is_none() && !word.quoted && text.starts_with('~')) {
            return Vec::new();
        }
        let mut paths: Vec<_> = match after_home {
            Some(rest) => std::env::home_dir().iter().map(|home| home.join(rest.trim_start_matches('/'))).collect(),
            None => self.possible.iter().map(|folder| folder.join(text)).collect(),
        };
        paths.dedup();
        paths.retain(|path| path.as_os_str().len() <= self.root.as_os_str().len() + MAX_PATH_BYTES);
        self.steps.update(|steps| steps + paths.iter().map(|path| path.iter().count()).sum::<usize>());
        paths
    }

    fn matching(&self, pattern: &Path) -> Vec<PathBuf> {
        let mut found = vec![PathBuf::new()];
        for component in pattern.components() {
            let text = component.as_os_str().to_string_lossy();
            // The workspace's own path may have brackets in it.
            let is_glob =
                PathPattern::is_glob(&text) && !found.iter().any(|path| self.root.starts_with(path.join(component)));
            if is_glob && !self.may_list(LISTED_FOR_A_GLOB) {
                return Vec::new();
            }
            match is_glob.then(|| PathPattern::new(&text).ok()).flatten() {
                None => found.iter_mut().for_each(|path| path.push(component)),
                Some(glob) => {
                    let fits = |path: &PathBuf| {
                        let name = path.file_name().unwrap_or_default();
                        let shown = text.starts_with(['.', '{']) || !name.as_encoded_bytes().starts_with(b".");
                        shown && glob.matches(name.as_ref())
                    };
                    found = found.iter().flat_map(|folder| self.entries(folder)).filter(fits).collect();
                }
            }
        }
        found
    }

    fn entries(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        entries.take_while(|_| self.may_list(1)).map(|entry| entry.path()).collect()
    }

    fn may_list(&self, names: usize) -> bool {
        self.listed.update(|listed| listed + names);
        !self.gave_up_on_globs()
    }
}

fn both_names(path: &Path) -> Vec<PathBuf> {
    let mut names: Vec<_> = [without_dots(path)].into_iter().chain(real_path(path)).collect();
    names.dedup();
    names
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}
