//! Skills, `/` commands and agents: files of text, which run nothing by themselves.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_agent::policy::names;
use belay_agent::{AgentKind, CommandTemplate, Skill};
use belay_base::Notice;
use serde::Serialize;
use ts_rs::TS;

use super::found::{Findings, FoundKind, FoundState};
use super::shelf::{Item, Shelf};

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
    /// Each skill is among them.
    pub commands: Shelf<Command>,
    pub agents: Shelf<AgentKind>,
}

pub(super) struct Command {
    pub description: String,
    pub argument_hint: Option<String>,
    pub origin: SkillOrigin,
    pub template: Arc<CommandTemplate>,
    /// False for a skill that is only for the model.
    pub is_for_the_user: bool,
    pub skill: Option<SkillPart>,
}

pub(super) struct SkillPart {
    pub is_for_the_model: bool,
    /// What the variables in its file stand for.
    pub legend: String,
}

impl Library {
    /// Takes out those that `excluded` names as `skill:NAME` or `agent:NAME`, and reports on all.
    pub fn settle(&mut self, excluded: &[String], findings: &mut Findings) {
        let is_out = |kind: &str, all: &[String]| {
            all.iter().any(|name| {
                excluded.iter().any(|pattern| pattern.starts_with(kind) && names(pattern, &format!("{kind}{name}")))
            })
        };
        let commands =
            self.commands.0.extract_if(.., |item| item.value.skill.is_some() && is_out("skill:", &item.names));
        let mut out: Vec<_> = commands.map(|item| (item.path, FoundKind::Skill)).collect();
        out.extend(
            self.agents
                .0
                .extract_if(.., |item| is_out("agent:", &item.names))
                .map(|item| (item.path, FoundKind::Agent)),
        );
        for (path, kind) in out {
            findings.add(&path, kind, FoundState::NotUsed, vec![Notice::KeptOutByRule]);
        }
        self.commands
            .report(|command| if command.skill.is_some() { FoundKind::Skill } else { FoundKind::Command }, findings);
        self.agents.report(|_| FoundKind::Agent, findings);
    }

    pub fn skills(&self) -> Vec<SkillInfo> {
        let info = |(name, item, _): (String, &Item<Command>, _)| {
            let Command { description, origin, .. } = &item.value;
            SkillInfo { name, description: description.clone(), path: item.path.clone(), origin: *origin }
        };
        self.named_skills().into_iter().map(info).collect()
    }

    pub fn for_model(&self) -> Vec<Skill> {
        let told = self.named_skills().into_iter().filter(|(.., skill)| skill.is_for_the_model);
        let skill = |(name, item, skill): (String, &Item<Command>, &SkillPart)| Skill {
            name,
            description: item.value.description.clone(),
            path: item.path.clone(),
            legend: skill.legend.clone(),
        };
        told.map(skill).collect()
    }

    pub fn commands(&self) -> Vec<SlashCommand> {
        let command = |(name, item): (Option<&str>, &Item<Command>)| {
            let Command { description, argument_hint, origin, is_for_the_user, .. } = &item.value;
            let name = name.filter(|_| *is_for_the_user)?.into();
            Some(SlashCommand {
                name,
                description: description.clone(),
                argument_hint: argument_hint.clone(),
                origin: *origin,
            })
        };
        let mut all: Vec<_> = self.commands.listed().into_iter().filter_map(command).collect();
        all.sort_by(|one, other| one.name.cmp(&other.name));
        all
    }

    pub fn templates(&self) -> BTreeMap<String, Arc<CommandTemplate>> {
        let typed = self.commands.by_name().into_iter().filter(|(_, item)| item.value.is_for_the_user);
        typed.map(|(name, item)| (name.into(), item.value.template.clone())).collect()
    }

    /// Under each of its names. Its own `name` is the one that lists show.
    pub fn agents(&self) -> BTreeMap<String, Arc<AgentKind>> {
        let (mut all, by_name) = (BTreeMap::new(), self.agents.by_name());
        for (listed, item) in self.agents.listed() {
            let agent = Arc::new(AgentKind { name: listed.unwrap_or_default().into(), ..item.value.clone() });
            let own =
                item.names.iter().filter(|name| by_name.get(name.as_str()).is_some_and(|it| std::ptr::eq(*it, item)));
            all.extend(own.map(|name| (name.clone(), agent.clone())));
        }
        all
    }

    /// The real paths of the skills' folders outside the workspace.
    pub fn skill_folders(&self) -> Vec<PathBuf> {
        let outside = self
            .commands
            .0
            .iter()
            .filter(|item| item.value.skill.is_some() && item.value.origin != SkillOrigin::Workspace);
        outside.filter_map(|item| dunce::canonicalize(Path::new(&item.path).parent()?).ok()).collect()
    }

    /// A command of the same name takes only the `/` from a skill.
    fn named_skills(&self) -> Vec<(String, &Item<Command>, &SkillPart)> {
        let mut by_name = BTreeMap::new();
        for item in self.commands.0.iter().rev() {
            let free = item.names.iter().take(1).chain(item.names.iter().filter(|name| name.contains(':')));
            if let (Some(skill), Some(name)) =
                (&item.value.skill, free.into_iter().find(|name| !by_name.contains_key(*name)))
            {
                by_name.insert(name.clone(), (item, skill));
            }
        }
        by_name.into_iter().map(|(name, (item, skill))| (name, item, skill)).collect()
    }
}
