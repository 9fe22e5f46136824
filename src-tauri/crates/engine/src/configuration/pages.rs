//! Finding the files of skills, commands and agents, and putting them into the library.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use belay_agent::instructions::pages_in;
use belay_agent::{MarkdownFile, Piece, Slot};
use belay_base::text::clip;
use belay_base::{Error, ErrorCode, Notice, Result};
use belay_workspace::{FileSystemService, real_path, slashed};

use super::found::{Findings, FoundKind, FoundState};
use super::library::{Command, Library, SkillOrigin, SkillPart};
use super::shelf::Item;
use crate::dialects::{CommandFile, CommandPlace, read_agent, read_markdown_command, read_toml_command};
use crate::settings::read_text;

const BELAYS_COMMANDS: [&str; 3] = ["init", "compact", "stats"];
const SKILL_FILE: &str = "SKILL.md";
/// In the workspace and in the user's home folder. Of two files with one name, the later folder's counts.
const SKILL_FOLDERS: [&str; 8] = [
    ".github/skills",
    ".codex/skills",
    ".cursor/skills",
    ".clinerules/skills",
    ".cline/skills",
    ".gemini/skills",
    ".claude/skills",
    ".agents/skills",
];
const COMMAND_FOLDERS: [&str; 6] = [
    ".github/prompts",
    ".cursor/commands",
    ".clinerules/workflows",
    ".cline/workflows",
    ".gemini/commands",
    ".claude/commands",
];
const AGENT_FOLDERS: [&str; 4] = [".github/agents", ".cursor/agents", ".gemini/agents", ".claude/agents"];

pub(super) struct Pages<'a> {
    pub library: &'a mut Library,
    pub findings: &'a mut Findings,
    pub origin: SkillOrigin,
    /// The workspace's folder.
    pub root: &'a Path,
    /// For the workspace's own files. They go to the model unasked, so a link must not lead out of it, or to a secret.
    pub files: Option<&'a FileSystemService>,
    /// A plugin's name.
    pub namespace: Option<&'a str>,
    pub variables: BTreeMap<String, String>,
    pub may_allow: bool,
    pub seen: BTreeSet<(FoundKind, PathBuf)>,
}

impl<'a> Pages<'a> {
    pub fn of_user(library: &'a mut Library, findings: &'a mut Findings, root: &'a Path) -> Self {
        let variables =
            ["BELAY_PROJECT_DIR", "CLAUDE_PROJECT_DIR"].map(|name| (name.into(), root.display().to_string())).into();
        Self {
            library,
            findings,
            origin: SkillOrigin::User,
            root,
            files: None,
            namespace: None,
            variables,
            may_allow: true,
            seen: BTreeSet::new(),
        }
    }

    /// Those in the folders that other agents have in `folder`.
    pub fn add_other_agents(&mut self, folder: &Path) {
        SKILL_FOLDERS.iter().for_each(|name| self.add_skills(&folder.join(name)));
        COMMAND_FOLDERS.iter().for_each(|name| self.add_commands(&folder.join(name)));
        AGENT_FOLDERS.iter().for_each(|name| self.add_agents(&folder.join(name)));
    }

    pub fn add_belays(&mut self, folder: &Path) {
        self.add_skills(&folder.join("skills"));
        self.add_commands(&folder.join("commands"));
        self.add_agents(&folder.join("agents"));
    }

    /// `folder` is one skill, or holds them at any depth.
    pub fn add_skills(&mut self, folder: &Path) {
        let is_skill = |folder: &Path| folder.join(SKILL_FILE).exists();
        let found =
            if is_skill(folder) { vec![folder.into()] } else { self.paths_in(folder, FoundKind::Skill, is_skill) };
        for file in found
            .iter()
            .filter(|path| path.is_file() && path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(SKILL_FILE)))
        {
            self.findings.add_unreadable(&self.shown(file), FoundKind::Skill, format!("Name it {SKILL_FILE}."));
        }
        for skill in found.iter().filter(|folder| is_skill(folder)) {
            self.add(&skill.join(SKILL_FILE), FoundKind::Skill, |pages, path, text| pages.add_skill(skill, path, text));
        }
    }

    /// A subfolder's commands are named `folder:name`.
    pub fn add_commands(&mut self, folder: &Path) {
        for file in self.paths_in(folder, FoundKind::Command, |_| false) {
            let inside = file.strip_prefix(folder).ok().filter(|inside| *inside != Path::new(""));
            let name = slashed(inside.unwrap_or(Path::new(file.file_name().unwrap_or_default()))).replace('/', ":");
            let Some((stem, kind @ ("md" | "toml"))) = name.rsplit_once('.') else { continue };
            self.add(&file, FoundKind::Command, |pages, path, text| {
                let mut notes = Vec::new();
                let command = match kind {
                    "toml" => read_toml_command(text, &mut notes)?,
                    _ => read_markdown_command(&MarkdownFile::parse(text), &pages.place(&pages.variables), &mut notes)?,
                };
                let stem = word(stem.trim_end_matches(".prompt"));
                let (nickname, names) = (
                    stem.rsplit_once(':')
                        .filter(|(_, last)| !BELAYS_COMMANDS.contains(last))
                        .map(|(_, last)| last.into()),
                    pages.names(stem),
                );
                if names.iter().all(|name| BELAYS_COMMANDS.contains(&name.as_str())) {
                    let cause = "Belay has a command of that name. Rename the file.";
                    return Err(Error::new(ErrorCode::Conflict, cause));
                }
                let value = pages.command(command, true, None);
                pages.library.commands.0.push(Item { names, nickname, path, notes, value });
                Ok(())
            });
        }
    }

    pub fn add_agents(&mut self, folder: &Path) {
        for file in self.paths_in(folder, FoundKind::Agent, |_| false) {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let Some(stem) = name.strip_suffix(".md").filter(|stem| *stem != "README") else { continue };
            self.add(&file, FoundKind::Agent, |pages, path, text| {
                let (page, mut notes) = (MarkdownFile::parse(text), Vec::new());
                let name = word(&page.get("name").unwrap_or(stem.trim_end_matches(".agent").into()));
                let value = read_agent(&page, name.clone(), &pages.place(&pages.variables), &mut notes);
                let names = pages.names(name);
                pages.library.agents.0.push(Item { names, nickname: None, path, notes, value });
                Ok(())
            });
        }
    }

    fn add_skill(&mut self, folder: &Path, path: String, text: &str) -> Result<()> {
        let (page, mut notes, mut variables) = (MarkdownFile::parse(text), Vec::new(), self.variables.clone());
        variables
            .extend(["BELAY_SKILL_DIR", "CLAUDE_SKILL_DIR"].map(|name| (name.into(), folder.display().to_string())));
        let mut command = read_markdown_command(&page, &self.place(&variables), &mut notes)?;
        let lead = format!("Follow this skill, from {path:?}. Paths in it start at that file's folder.\n\n");
        command.template.pieces.insert(0, Piece::Text(vec![Slot::Plain(lead)]));
        let used = variables.iter().filter(|(name, _)| page.body.contains(name.as_str()));
        let mut legend: String = used.map(|(name, value)| format!(" (In it, ${{{name}}} is {value:?}.)")).collect();
        if command.template.pieces.iter().any(|piece| matches!(piece, Piece::Command(_))) {
            legend += " (Run its lines that are marked `!` yourself.)";
        }
        let skill = SkillPart { is_for_the_model: !page.is_on("disable-model-invocation"), legend };
        let is_for_the_user = page.get("user-invocable").is_none() || page.is_on("user-invocable");
        let folder_name = word(&folder.file_name().unwrap_or_default().to_string_lossy());
        let names = self.names(page.get("name").map_or(folder_name.clone(), |name| word(&name)));
        let value = self.command(command, is_for_the_user, Some(skill));
        let nickname = Some(self.namespace.map_or(folder_name.clone(), |plugin| format!("{plugin}:{folder_name}")));
        self.library.commands.0.push(Item { names, nickname, path, notes, value });
        Ok(())
    }

    /// `read` gets the file's path as it is shown, and its text.
    fn add(&mut self, file: &Path, kind: FoundKind, read: impl FnOnce(&mut Self, String, &str) -> Result<()>) {
        let path = self.shown(file);
        // People link one agent's folder to another's.
        if real_path(file).is_ok_and(|real| !self.seen.insert((kind, real))) {
            return;
        }
        let text = match self.files {
            Some(files) => files.readable_unasked(&path).and_then(|place| files.text_at(&place)),
            None => read_text(file),
        };
        match text.and_then(|text| read(self, path.clone(), &text)) {
            Ok(()) => {}
            Err(error) if error.code == ErrorCode::IgnoredPath => {
                self.findings.add(&path, kind, FoundState::NotUsed, vec![Notice::KeptOutByRule]);
            }
            Err(error) => self.findings.add_unreadable(&path, kind, error.message),
        }
    }

    /// `folder` may also be one file.
    fn paths_in(&mut self, folder: &Path, kind: FoundKind, is_closed: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        if folder.is_file() {
            return vec![folder.into()];
        }
        pages_in(folder, is_closed).unwrap_or_else(|note| {
            self.findings.add(&self.shown(folder), kind, FoundState::NotUnderstood, vec![note]);
            Vec::new()
        })
    }

    fn command(&self, file: CommandFile, is_for_the_user: bool, skill: Option<SkillPart>) -> Command {
        let CommandFile { description, argument_hint, template } = file;
        Command { description, argument_hint, origin: self.origin, template: template.into(), is_for_the_user, skill }
    }

    fn place<'b>(&'b self, variables: &'b BTreeMap<String, String>) -> CommandPlace<'b> {
        CommandPlace { root: self.root, variables, may_allow: self.may_allow }
    }

    fn names(&self, name: String) -> Vec<String> {
        let qualified = self.namespace.map(|plugin| format!("{plugin}:{name}"));
        let is_taken = qualified.is_some() && BELAYS_COMMANDS.contains(&name.as_str());
        Some(name).filter(|_| !is_taken).into_iter().chain(qualified).collect()
    }

    fn shown(&self, path: &Path) -> String {
        path.strip_prefix(self.root)
            .ok()
            .filter(|_| self.files.is_some())
            .map_or_else(|| path.display().to_string(), slashed)
    }
}

/// A name must be one word to follow a slash.
fn word(name: &str) -> String {
    clip(&name.split_whitespace().collect::<Vec<_>>().join("-"), 100).into()
}
