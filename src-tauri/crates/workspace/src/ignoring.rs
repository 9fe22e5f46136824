//! The one set of rules for what a walk passes over, and for what the model never sees.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::{FileSystemService, decode};

/// These keep files from the model. Only the first binds commands too.
pub const AGENT_IGNORE_FILES: [&str; 3] = [".belayignore", ".clineignore", ".geminiignore"];
const MAX_IGNORE_FILE_BYTES: u64 = 5_000_000;

/// The rules that hold in one folder, outermost first. All paths are absolute.
#[derive(Clone, Default)]
pub(crate) struct Rules {
    git: Vec<Arc<Gitignore>>,
    /// A `!` line counts only within its own file, so no second file can reveal what one hides.
    hiding: Vec<(&'static str, Arc<Gitignore>)>,
}

impl Rules {
    /// The rules that the folders above `folder` hand down to it.
    pub fn above(folder: &Path) -> Self {
        let mut rules = Self::default();
        let outermost_first: Vec<_> = folder.ancestors().collect();
        for pair in outermost_first.windows(2).rev() {
            let [inner, outer] = pair else { continue };
            rules = rules.entering(outer, |name| outer.join(name).exists());
            // Whoever names an ignored folder wants to see into it. A home that ignores `*` is the usual case.
            if rules.ignores(inner, true) {
                rules.git.clear();
            }
        }
        rules
    }

    /// Adds the rules of `folder` itself. `has` tells whether it holds an entry of some name.
    pub fn entering(&self, folder: &Path, has: impl Fn(&str) -> bool) -> Self {
        let mut rules = self.clone();
        if has(".git") {
            rules.git = load(folder, ".git/info/exclude").into_iter().collect();
        }
        rules.git.extend(has(".gitignore").then(|| load(folder, ".gitignore")).flatten());
        let present = AGENT_IGNORE_FILES.into_iter().filter(|name| has(name));
        rules.hiding.extend(present.filter_map(|name| Some((name, load(folder, name)?))));
        rules
    }

    pub fn ignores(&self, path: &Path, is_dir: bool) -> bool {
        let mut verdicts = self.git.iter().rev().map(|rules| rules.matched(path, is_dir));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    pub fn hides(&self, path: &Path, is_dir: bool) -> bool {
        self.hiding.iter().any(|(_, rules)| rules.matched(path, is_dir).is_ignore())
    }

    pub fn hides_from_commands(&self, path: &Path, is_dir: bool) -> bool {
        self.binding_commands().any(|rules| rules.matched(path, is_dir).is_ignore())
    }

    pub fn binding_commands(&self) -> impl Iterator<Item = &Gitignore> {
        self.hiding.iter().filter(|(name, _)| *name == AGENT_IGNORE_FILES[0]).map(|(_, rules)| &**rules)
    }
}

impl FileSystemService {
    /// Whether an agent's ignore file or a `deny` rule keeps `path`, relative to `base`, from the model.
    pub(crate) fn is_hidden(&self, base: &Path, path: &Path) -> bool {
        let full: PathBuf = base.join(path).components().collect();
        let is_dir = full.is_dir();
        let by_file = full.ancestors().skip(1).any(|folder| {
            let mut files = AGENT_IGNORE_FILES.iter().filter_map(|name| load(folder, name));
            files.any(|rules| {
                let mut inside = full.ancestors().take_while(|inner| *inner != base && *inner != folder);
                inside.any(|inner| rules.matched(inner, is_dir || inner != full).is_ignore())
            })
        });
        by_file || self.settings().hidden.iter().any(|pattern| pattern.covers(path))
    }
}

pub(crate) fn load(folder: &Path, name: &str) -> Option<Arc<Gitignore>> {
    let file = folder.join(name);
    fs::metadata(&file).ok().filter(|file| file.is_file() && file.len() <= MAX_IGNORE_FILE_BYTES)?;
    let mut builder = GitignoreBuilder::new(folder);
    for line in decode(&fs::read(file).ok()?).split(['\r', '\n']) {
        // Like git, pass over a line that is no pattern.
        let _ = builder.add_line(None, line);
    }
    builder.build().ok().map(Arc::new)
}
