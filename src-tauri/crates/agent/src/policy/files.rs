//! Judging reads and edits.

use std::path::{Path, PathBuf};

use belay_base::{ApprovalReason, Refusal};
use belay_workspace::{AGENT_IGNORE_FILES, FileChange, PathPattern, is_secret, slashed};

use super::{Judgement, Mode, Policy, Rule};

/// The rules of each list that are about reading, or about editing.
pub(super) struct PathRules<'a> {
    pub allow: Globs<'a>,
    pub ask: Globs<'a>,
    pub deny: Globs<'a>,
}

pub(super) struct Globs<'a>(Vec<(&'a Rule, PathPattern)>);

impl<'a> Globs<'a> {
    pub fn covering(&self, path: &Path) -> Option<&'a Rule> {
        self.0.iter().find(|(_, pattern)| pattern.covers(path)).map(|(rule, _)| *rule)
    }
}

impl Policy {
    pub(super) fn read_rules(&self) -> PathRules<'_> {
        self.path_rules(|rule| if let Rule::Read { read } = rule { Some(read) } else { None })
    }

    pub(super) fn edit_rules(&self) -> PathRules<'_> {
        self.path_rules(|rule| if let Rule::Edit { edit } = rule { Some(edit) } else { None })
    }

    fn path_rules<'a>(&'a self, glob: fn(&Rule) -> Option<&String>) -> PathRules<'a> {
        let globs = |rules: &'a [Rule]| {
            Globs(rules.iter().filter_map(|rule| Some((rule, PathPattern::new(glob(rule)?).ok()?))).collect())
        };
        let rules = &self.permissions;
        PathRules { allow: globs(&rules.allow), ask: globs(&rules.ask), deny: globs(&rules.deny) }
    }

    pub(super) fn judge_read(&self, paths: &[PathBuf]) -> Judgement {
        let rules = self.read_rules();
        if let Some(rule) = paths.iter().find_map(|path| rules.deny.covering(path)) {
            return Judgement::denied_by(rule);
        }
        if self.mode == Mode::Full {
            return Judgement::allow("Full mode reads any file.");
        }
        if let Some(rule) = paths.iter().find_map(|path| rules.ask.covering(path)) {
            return Judgement::asked_by(rule);
        }
        match paths.iter().find(|path| is_secret(path)) {
            Some(path) => Judgement::ask(ApprovalReason::MayHoldSecrets { path: slashed(path) }),
            None => Judgement::allow("Reading needs no approval."),
        }
    }

    /// `by_tool` is an `allow` rule for the whole tool.
    pub(super) fn judge_edit(&self, changes: &[FileChange], by_tool: Option<&Rule>) -> Judgement {
        let rules = self.edit_rules();
        let names = || changes.iter().flat_map(|change| [&change.path].into_iter().chain(&change.alias));
        if let Some(rule) = names().find_map(|path| rules.deny.covering(path)) {
            return Judgement::denied_by(rule);
        }
        if self.mode == Mode::Plan {
            return Judgement::refuse(Refusal::EditInPlanMode);
        }
        if self.mode == Mode::Full {
            return Judgement::allow("Full mode edits any file.");
        }
        if let Some(rule) = names().find_map(|path| rules.ask.covering(path)) {
            return Judgement::asked_by(rule);
        }
        if let Some(path) = names().find(|path| is_protected(path)) {
            return Judgement::ask(ApprovalReason::ProtectedFile { path: slashed(path) });
        }
        if self.mode != Mode::Ask {
            return Judgement::allow(format!("Edits need no approval in {} mode.", self.mode));
        }
        let allowing: Option<Vec<_>> = names().map(|path| rules.allow.covering(path).or(by_tool)).collect();
        match allowing.as_deref() {
            Some([rule, ..]) => Judgement::allow(format!("The rule `{rule}` allows this.")),
            _ => Judgement {
                proposed_rules: vec![Rule::Edit { edit: "**".into() }],
                ..Judgement::ask(ApprovalReason::NoRuleForEdit)
            },
        }
    }
}

/// Writing here could run code later, or widen what the model may do.
pub(super) fn is_protected(path: &Path) -> bool {
    path.iter().any(|name| {
        // Some file systems ignore case, and Windows also a final dot or blank and the name of a stream.
        let name = name.to_string_lossy().to_lowercase();
        let name = name.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']);
        [".git", ".belay", ".claude", ".gemini", ".mcp.json"].contains(&name) || AGENT_IGNORE_FILES.contains(&name)
    })
}
