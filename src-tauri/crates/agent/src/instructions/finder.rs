//! Reading the instructions of a folder. They are sent unasked, so neither a link nor an import may lead to a secret,
//! or out of the repository.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use belay_base::text::head;
use belay_base::{Error, ErrorCode, Notice, Result};
use belay_workspace::{FileSystemService, decode, is_secret, is_text, real_path, slashed};

use super::imports::{mentions, pages_in};
use super::scope::{Applies, Instructions};
use crate::front_matter::MarkdownFile;

const OVERRIDE: &str = "AGENTS.override.md";
/// All that exist count, but the first takes the place of the second.
pub const INSTRUCTION_FILES: [&str; 9] = [
    OVERRIDE,
    "AGENTS.md",
    "CLAUDE.md",
    ".claude/CLAUDE.md",
    "GEMINI.md",
    ".clinerules",
    ".cursorrules",
    ".github/copilot-instructions.md",
    "CLAUDE.local.md",
];
pub const INSTRUCTION_FOLDERS: [&str; 5] =
    [".claude/rules", ".clinerules", ".cline/rules", ".cursor/rules", ".github/instructions"];
/// In Belay's home. A file there may also import a whole folder.
pub const USERS_RULES: &str = "rules";
/// Cline keeps other things than rules there.
const NOT_RULES: [&str; 3] = [".clinerules/workflows", ".clinerules/hooks", ".clinerules/skills"];
const MAX_FILE_BYTES: u64 = 1_000_000;
const MAX_FILES: usize = 500;
const MAX_IMPORT_DEPTH: usize = 5;

/// The instructions of some folders, broadest first.
#[derive(Default)]
pub struct Guidance {
    pub files: Vec<Instructions>,
    /// By a file's path: why it, or something that it imports, is left out.
    pub left_out: Vec<(String, Notice)>,
    /// Each file that another one stands for, and that one.
    pub replaced: Vec<(String, String)>,
}

struct Finder<'a> {
    files: &'a FileSystemService,
    home: &'a Path,
    /// These are the user's own instructions, which may be anywhere.
    is_users: bool,
    /// The folder that they are for.
    folder: PathBuf,
    seen: HashSet<PathBuf>,
    found: Guidance,
}

impl Guidance {
    /// The user's own, and those from the repository's root down to the workspace.
    pub fn standing(files: &FileSystemService, home: &Path) -> Self {
        let (mut finder, root) = (Finder::new(files, home), files.root());
        finder.is_users = true;
        finder.add_folder(home);
        finder.add_rules(&home.join(USERS_RULES));
        finder.is_users = false;
        let top = files.repository_root().unwrap_or(root);
        let folders: Vec<_> = root.ancestors().take_while(|folder| folder.starts_with(top)).collect();
        folders.into_iter().rev().for_each(|folder| finder.add_folder(folder));
        finder.found
    }

    /// `folder` is relative to the workspace.
    pub fn of_folder(files: &FileSystemService, home: &Path, folder: &Path) -> Self {
        let mut finder = Finder::new(files, home);
        finder.add_folder(&files.root().join(folder));
        finder.found
    }
}

/// The file that the model's notes for later chats go into.
pub fn memory_file(files: &FileSystemService) -> &'static str {
    let is_there = |name: &&str| files.root().join(name).is_file();
    INSTRUCTION_FILES.into_iter().take(5).find(is_there).unwrap_or("AGENTS.md")
}

impl<'a> Finder<'a> {
    fn new(files: &'a FileSystemService, home: &'a Path) -> Self {
        let (seen, found) = Default::default();
        Self { files, home, is_users: false, folder: files.root().into(), seen, found }
    }

    fn add_folder(&mut self, folder: &Path) {
        self.folder = if self.is_users { self.files.root() } else { folder }.into();
        for path in INSTRUCTION_FILES.map(|name| folder.join(name)).iter().filter(|path| path.is_file()) {
            if path.ends_with("AGENTS.md") && folder.join(OVERRIDE).is_file() {
                self.found.replaced.push((self.name(path), self.name(&folder.join(OVERRIDE))));
            } else {
                self.add_page(path);
            }
        }
        INSTRUCTION_FOLDERS.iter().for_each(|name| self.add_rules(&folder.join(name)));
    }

    fn add_rules(&mut self, folder: &Path) {
        match pages_in(folder, |inner| NOT_RULES.iter().any(|name| inner.ends_with(name))) {
            Ok(paths) => paths.iter().filter(|path| is_prose(path)).for_each(|path| self.add_page(path)),
            Err(notice) => self.found.left_out.push((self.name(folder), notice)),
        }
    }

    fn add_page(&mut self, path: &Path) {
        if let Err(error) = self.add(path, None, 0) {
            let path = self.name(path);
            self.found.left_out.push((path.clone(), Notice::FileLeftOut { path, cause: error.message }));
        }
    }

    /// An import `inherits` when it applies from the file that names it.
    fn add(&mut self, path: &Path, inherits: Option<&Applies>, depth: usize) -> Result<()> {
        let real = real_path(path).map_err(|error| Error::io(self.name(path), &error))?;
        if self.seen.contains(&real) {
            let (name, target) = (self.name(path), self.name(&real));
            self.found.replaced.extend((depth == 0 && name != target).then_some((name, target)));
            return Ok(());
        }
        if depth > MAX_IMPORT_DEPTH || self.seen.len() >= MAX_FILES {
            let message = "Instructions may be 500 files, and imports 5 deep. Join some.";
            return Err(Error::new(ErrorCode::LimitReached, message));
        }
        let (name, text) = (self.name(if depth == 0 { path } else { &real }), self.read(path, &real)?);
        let page = MarkdownFile::parse(&text);
        let is_opt_in = name.ends_with(".mdc") || name.ends_with(".instructions.md");
        let applies = inherits.cloned().unwrap_or_else(|| Applies::of(&page, is_opt_in));
        let is_page = depth == 0 || is_prose(&real);
        let has_scope =
            ["paths", "globs", "applyTo", "alwaysApply", "description"].iter().any(|key| page.raw(key).is_some());
        let text = if is_page && has_scope { page.body } else { text.replace("\r\n", "\n") };
        // A file that only some work needs may be imported by one that always holds.
        if applies == Applies::Always || depth == 0 {
            self.seen.insert(real.clone());
        }
        let is_known =
            |file: &&Instructions| file.applies == applies && (file.path == name || file.text.trim() == text.trim());
        if let Some(same) = self.found.files.iter().find(is_known).map(|file| file.path.clone()) {
            self.found.replaced.extend((same != name).then_some((name, same)));
            return Ok(());
        }
        let is_sent = matches!(applies, Applies::Always | Applies::ToFiles(_));
        let imports = if is_page && is_sent { mentions(&text) } else { Vec::new() };
        self.found.files.push(Instructions {
            path: name.clone(),
            text,
            applies: applies.clone(),
            folder: self.folder.clone(),
        });
        for (_, import) in imports {
            if let Err(error) = self.import(&import, &real, &applies, depth + 1) {
                self.found.left_out.push((name.clone(), Notice::ImportLeftOut { import, cause: error.message }));
            }
        }
        Ok(())
    }

    fn import(&mut self, import: &str, from: &Path, applies: &Applies, depth: usize) -> Result<()> {
        // A link to a heading names its file.
        let import = import.split_once(".md#").map_or(import, |(stem, _)| head(import, stem.len() + ".md".len()));
        let in_home = import.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        let places = [in_home.unwrap_or_else(|| from.with_file_name(import)), self.folder.join(import)];
        match places.iter().find(|path| path.is_file()) {
            // The user's own file imports their rules for other agents, which keep their globs.
            Some(path) => {
                self.add(path, Some(applies).filter(|_| !self.is_users || *applies != Applies::Always), depth)
            }
            None if self.is_users && from.starts_with(self.home.join(USERS_RULES)) && places[0].is_dir() => {
                self.add_rules(&places[0]);
                Ok(())
            }
            None if import.ends_with(".md") => Err(Error::new(ErrorCode::FileNotFound, "There is no such file.")),
            // Such as a package, or a person.
            None => Ok(()),
        }
    }

    fn read(&self, path: &Path, real: &Path) -> Result<String> {
        let refused = |cause: &str| Err(Error::new(ErrorCode::Denied, cause));
        let top = self.files.repository_root().unwrap_or(self.files.root());
        if !self.is_users && (!real.starts_with(top) || real.starts_with(self.home)) {
            return refused("It is outside the repository. Import it in the AGENTS.md of Belay's home instead.");
        }
        let is_in_git = real.strip_prefix(top).unwrap_or(real).iter().any(|name| name == ".git");
        if is_secret(real) || is_secret(path) || is_in_git {
            return refused("It may hold secrets.");
        }
        let failed = |error| Error::io(self.name(path), &error);
        if real.metadata().map_err(failed)?.len() > MAX_FILE_BYTES {
            return refused("It is larger than 1 MB. Shorten it.");
        }
        let bytes = std::fs::read(real).map_err(failed)?;
        if !is_text(&bytes) {
            return refused("It is not text.");
        }
        if !real.starts_with(self.files.root()) || real.starts_with(self.home) {
            return Ok(decode(&bytes).into());
        }
        match self.files.readable_unasked(&path.to_string_lossy()) {
            Ok(place) => self.files.text_at(&place),
            Err(error) if error.code == ErrorCode::IgnoredPath => {
                refused("An ignore file or a rule keeps it from the model.")
            }
            Err(error) => Err(error),
        }
    }

    fn name(&self, path: &Path) -> String {
        let inside = path.strip_prefix(self.files.root()).ok().filter(|_| !path.starts_with(self.home));
        inside.map_or_else(|| path.display().to_string(), slashed)
    }
}

fn is_prose(path: &Path) -> bool {
    path.is_file()
        && path.extension().is_some_and(|end| ["md", "mdc", "markdown", "txt"].iter().any(|known| end == *known))
}
