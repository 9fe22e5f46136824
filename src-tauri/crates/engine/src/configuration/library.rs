//! Skills and `/` commands: Markdown files, which run nothing. Of two with one name, the one added later counts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use belay_agent::Skill;
use belay_base::text::clip;
use belay_base::{Error, ErrorCode, Notice, Result};
use belay_workspace::{FileSystemService, is_secret, slashed};
use serde::Serialize;
use ts_rs::TS;

use super::front_matter::Page;
use crate::settings::read_text;

/// In one folder.
const MAX_ENTRIES: usize = 500;
const DESCRIPTION_BYTES: usize = 1_500;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct SkillInfo {
    pub name: String,
    pub description: String,
    /// Of its `SKILL.md`: relative in the workspace, and absolute elsewhere.
    pub path: String,
    pub origin: SkillOrigin,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SlashCommand {
    /// Without the slash.
    pub name: String,
    pub description: String,
    pub argument_hint: Option<String>,
    pub origin: SkillOrigin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum SkillOrigin {
    Plugin,
    User,
    Workspace,
}

#[derive(Default)]
pub(super) struct Library {
    /// With each, whether the model is told of it.
    skills: BTreeMap<String, (SkillInfo, bool)>,
    commands: BTreeMap<String, (SlashCommand, String)>,
    pub notices: Vec<Notice>,
}

/// Where files come from. A relative path starts at `root`.
struct PageSource<'a> {
    root: &'a Path,
    origin: SkillOrigin,
    read: &'a dyn Fn(&Path) -> Result<String>,
}

impl Library {
    /// Adds `skills` and `commands` in a folder of the user's.
    pub fn add_users(&mut self, folder: &Path, origin: SkillOrigin) {
        let source = PageSource { root: folder, origin, read: &read_text };
        self.add_skills(&source, &folder.join("skills"));
        self.add_commands(&source, &folder.join("commands"), "");
    }

    /// These go to the model unasked, so a link must not lead out of the workspace, or to a secret.
    pub fn add_workspaces(&mut self, files: &FileSystemService, is_trusted: bool) {
        let read = |path: &Path| {
            let place = files.readable(&slashed(path))?;
            if place.names().iter().any(|name| is_secret(name)) {
                return Err(Error::new(ErrorCode::IgnoredPath, "It may hold secrets."));
            }
            files.text_at(&place)
        };
        let source = PageSource { root: files.root(), origin: SkillOrigin::Workspace, read: &read };
        self.add_skills(&source, Path::new(".claude/skills"));
        self.add_skills(&source, Path::new(".agents/skills"));
        self.add_commands(&source, Path::new(".claude/commands"), "");
        if is_trusted {
            self.add_commands(&source, Path::new(".belay/commands"), "");
        }
    }

    pub fn skills(&self) -> Vec<SkillInfo> {
        self.skills.values().map(|(skill, _)| skill.clone()).collect()
    }

    pub fn commands(&self) -> Vec<SlashCommand> {
        self.commands.values().map(|(command, _)| command.clone()).collect()
    }

    pub fn bodies(&self) -> BTreeMap<String, String> {
        self.commands.iter().map(|(name, (_, body))| (name.clone(), body.clone())).collect()
    }

    pub fn for_model(&self) -> Vec<Skill> {
        let told = self.skills.values().filter(|(_, is_told)| *is_told).map(|(skill, _)| skill.clone());
        told.map(|SkillInfo { name, description, path, .. }| Skill { name, description, path }).collect()
    }

    /// The real paths of the skills' folders outside the workspace.
    pub fn skill_folders(&self) -> Vec<PathBuf> {
        let outside = self.skills.values().filter(|(skill, _)| skill.origin != SkillOrigin::Workspace);
        outside.filter_map(|(skill, _)| dunce::canonicalize(Path::new(&skill.path).parent()?).ok()).collect()
    }

    fn add_skills(&mut self, source: &PageSource, folder: &Path) {
        for folder_name in self.names_in(source, folder) {
            let path = folder.join(&folder_name).join("SKILL.md");
            let Some(page) = source.root.join(&path).exists().then(|| self.page(source, &path)).flatten() else {
                continue;
            };
            let (name, path) = (word(&page.get("name").unwrap_or(folder_name)), shown(&path));
            let is_told = !page.is_on("disable-model-invocation");
            let skill = SkillInfo {
                name: name.clone(),
                description: description(&page),
                path: path.clone(),
                origin: source.origin,
            };
            self.skills.insert(name.clone(), (skill, is_told));
            let body =
                format!("Follow this skill, from {path:?}. Paths in it start at that file's folder.\n\n{}", page.body);
            self.add_command(source, name, &page, body);
        }
    }

    /// A subfolder's commands are named `folder:name`.
    fn add_commands(&mut self, source: &PageSource, folder: &Path, prefix: &str) {
        for name in self.names_in(source, folder) {
            let path = folder.join(&name);
            match name.strip_suffix(".md") {
                Some(stem) => {
                    let Some(page) = self.page(source, &path).filter(|page| !page.body.is_empty()) else { continue };
                    self.add_command(source, word(&format!("{prefix}{stem}")), &page, page.body.clone());
                }
                None if prefix.is_empty() => self.add_commands(source, &path, &format!("{name}:")),
                None => {}
            }
        }
    }

    fn add_command(&mut self, source: &PageSource, name: String, page: &Page, body: String) {
        let (description, argument_hint) = (description(page), page.get("argument-hint"));
        self.commands
            .insert(name.clone(), (SlashCommand { name, description, argument_hint, origin: source.origin }, body));
    }

    fn page(&mut self, source: &PageSource, path: &Path) -> Option<Page> {
        let note = |error: &Error| {
            let is_news = error.code != ErrorCode::IgnoredPath;
            self.notices.extend(is_news.then(|| Notice::FileLeftOut { path: shown(path), cause: error.to_string() }));
        };
        (source.read)(path).inspect_err(note).ok().map(|text| Page::parse(&text))
    }

    fn names_in(&mut self, source: &PageSource, folder: &Path) -> Vec<String> {
        let entries = source.root.join(folder).read_dir().into_iter().flatten().flatten();
        let mut names: Vec<_> =
            entries.filter_map(|entry| entry.file_name().into_string().ok()).take(MAX_ENTRIES + 1).collect();
        if names.len() > MAX_ENTRIES {
            self.notices.push(Notice::FolderTooFull { path: shown(folder), limit: MAX_ENTRIES });
            return Vec::new();
        }
        names.retain(|name| !name.starts_with('.'));
        names.sort();
        names
    }
}

fn description(page: &Page) -> String {
    let first_line = || page.body.lines().next().unwrap_or_default().trim_start_matches(['#', ' ']).into();
    clip(&page.get("description").unwrap_or_else(first_line), DESCRIPTION_BYTES).into()
}

/// A name must be one word to follow a slash.
fn word(name: &str) -> String {
    clip(&name.split_whitespace().collect::<Vec<_>>().join("-"), 100).into()
}

fn shown(path: &Path) -> String {
    if path.is_absolute() { path.display().to_string() } else { slashed(path) }
}
