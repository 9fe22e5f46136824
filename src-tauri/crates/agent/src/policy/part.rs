//! Judging each part of a command line, at one level of access.

use std::path::{Path, PathBuf};

use belay_base::PartNote;
use belay_shell::{Access, Part, Phrase, Write, covers};
use belay_tools::CommandPlan;
use belay_workspace::{Footprint, PathPattern, is_secret, slashed};

use super::command_rule::CommandRule;
use super::files::{PathRules, is_protected};
use super::{Mode, Policy, Rule, Standing};

/// A command line and the rules that could bear on it.
pub(super) struct Case<'a> {
    policy: &'a Policy,
    plan: &'a CommandPlan,
    by_tool: Option<&'a Rule>,
    allow: Vec<CommandRule<'a>>,
    ask: Vec<CommandRule<'a>>,
    reads: PathRules<'a>,
    edits: PathRules<'a>,
}

pub(super) struct Ruling {
    pub text: String,
    pub standing: Standing,
    pub notes: Vec<PartNote>,
    pub needs: Access,
    /// The `allow` rules that it lacks. None if no rule could help.
    pub remedy: Option<Vec<Rule>>,
}

impl<'a> Case<'a> {
    pub fn new(policy: &'a Policy, plan: &'a CommandPlan, by_tool: Option<&'a Rule>) -> Self {
        let (allow, ask) = (CommandRule::all(&policy.permissions.allow), CommandRule::all(&policy.permissions.ask));
        Self { policy, plan, by_tool, allow, ask, reads: policy.read_rules(), edits: policy.edit_rules() }
    }

    pub fn denial(&self) -> Option<&'a Rule> {
        let (rules, parts) = (CommandRule::all(&self.policy.permissions.deny), &self.plan.analysis.parts);
        let denies = |rule: &&CommandRule| rule.occurs_as(self.line()) || parts.iter().any(|part| rule.occurs_in(part));
        let by_path = |part: &Part| {
            let read = part.reads.iter().find_map(|path| self.reads.deny.covering(self.relative(path)));
            read.or_else(|| self.written(part).find_map(|path| self.edits.deny.covering(path)))
        };
        let Footprint { destroys, changes, .. } = &self.plan.analysis.footprint;
        let by_change = || destroys.iter().chain(changes).find_map(|path| self.edits.deny.covering(path));
        rules.iter().find(denies).map(|found| found.rule).or_else(|| parts.iter().find_map(by_path)).or_else(by_change)
    }

    /// `switch` stands for `allowReadOnlyCommands`.
    pub fn rulings(&self, access: Access, switch: bool) -> Vec<Ruling> {
        let (analysis, line) = (&self.plan.analysis, self.line());
        let for_line = self.granting(access).find(|rule| rule.text == line);
        let mut rulings: Vec<_> =
            analysis.parts.iter().map(|part| self.ruling(part, for_line, access, switch)).collect();
        // Inert parts go along with a part that was granted more access, but can't claim it by themselves.
        let is_granted = |part: &Part| {
            let is_meant = !part.only_reads || analysis.parts.iter().all(|part| part.only_reads);
            self.runs_as_everyday_git(part, access)
                || (is_meant && self.granting(access).any(|rule| rule.occurs_in(part)))
        };
        let passes = rulings.iter().all(|ruling| ruling.standing == Standing::Allowed);
        let doubt = match analysis.unclear {
            _ if for_line.is_some() => None,
            Some(hazard) => Some(PartNote::Unclear { hazard }),
            None if passes && access > Access::Default && !analysis.parts.iter().any(is_granted) => {
                Some(match access {
                    Access::Git => PartNote::WantsGit,
                    Access::Network => PartNote::WantsNetwork,
                    _ => PartNote::WantsFullAccess,
                })
            }
            None => None,
        };
        if let Some(rule) =
            self.ask.iter().find(|rule| rule.occurs_as(line) && !analysis.parts.iter().any(|part| rule.occurs_in(part)))
        {
            rulings.push(Ruling {
                text: line.into(),
                standing: Standing::Asks,
                notes: vec![PartNote::YourRuleAsks { rule: rule.rule.to_string() }],
                needs: Access::Default,
                remedy: None,
            });
        } else if let Some(note) = doubt {
            rulings.push(Ruling {
                text: line.into(),
                standing: Standing::Asks,
                notes: vec![note],
                needs: Access::Default,
                remedy: Some(vec![Rule::exactly(line)]),
            });
        }
        rulings
    }

    fn ruling(&self, part: &Part, for_line: Option<&CommandRule>, access: Access, switch: bool) -> Ruling {
        let ruling =
            |standing, notes, remedy| Ruling { text: part.text.clone(), standing, notes, needs: part.needs, remedy };
        let allowed = |note: PartNote| ruling(Standing::Allowed, vec![note], Some(Vec::new()));
        let exactly = || Some(vec![Rule::exactly(if part.self_contained { &part.text } else { self.line() })]);
        if let Some((standing, note)) = self.always_asks(part) {
            return ruling(standing, vec![note], None);
        }
        // At the git level, the other parts of a line that has git's run without it.
        let is_beside_git = access == Access::Git && part.needs != access && self.has_part(|it| it.needs == access);
        let needed = if part.inert || is_beside_git { access.min(Access::Default) } else { access };
        if let Some(found) = for_line.or_else(|| self.granting(needed).find(|rule| rule.is_exactly(part))) {
            return allowed(PartNote::YourRule { rule: found.rule.to_string() });
        }
        let confined = self.policy.sandbox && needed <= Access::Default;
        let is_auto = confined && self.policy.mode == Mode::Auto;
        match part.risk {
            // The gate still asks if undo would not cover it.
            Some(_) if is_auto && part.removes_named => return allowed(PartNote::DeletesCovered),
            Some(hazard) => return ruling(Standing::Risky, vec![PartNote::Hazard { hazard }], exactly()),
            None if self.runs_as_everyday_git(part, access) => return allowed(PartNote::EverydayGit),
            None if self.goes_along(part, confined) => return allowed(PartNote::OnlyReads),
            None if is_auto && !self.must_leave(part) => {
                return allowed(if part.inert && access != needed { PartNote::OnlyReads } else { PartNote::Sandboxed });
            }
            None => {}
        }
        let by_tool = self.by_tool.filter(|_| needed == Access::Default);
        let grant = match self.granting(needed).find(|rule| rule.starts(part)).map(|found| found.rule).or(by_tool) {
            Some(rule) if part.doubt.is_none() || by_tool.is_some() => {
                Some(PartNote::YourRule { rule: rule.to_string() })
            }
            // Nothing but a redirection.
            _ if part.words.is_empty() && part.only_reads && !part.writes.is_empty() => Some(PartNote::NoProgram),
            _ => (switch && confined && part.only_reads).then_some(PartNote::OnlyReads),
        };
        let writes: Vec<_> =
            part.writes.iter().filter(|write| by_tool.is_none() && !self.may_write(write, access)).collect();
        let mut notes = vec![match (&grant, part.doubt) {
            (Some(note), _) if writes.is_empty() => return allowed(note.clone()),
            (Some(note), _) => note.clone(),
            (None, Some(hazard)) => PartNote::Hazard { hazard },
            _ if self.policy.mode == Mode::Plan => PartNote::PlanModeAsks,
            _ if needed == Access::Full => PartNote::NoRuleForFullAccess,
            _ if needed == Access::Git => PartNote::NoRuleForGit,
            _ if needed == Access::Network => PartNote::NoRuleForNetwork,
            _ => PartNote::NoRule,
        }];
        notes.extend(writes.iter().map(|write| PartNote::Writes { path: write.name.clone() }));

        // A level above the default is not handed to every `cat` because one stood next to a `git push`.
        let deserves_prefix =
            part.doubt.is_none() && (access <= Access::Default || part.needs >= access || !part.only_reads);
        let prefix = part
            .prefix
            .clone()
            .filter(|prefix| deserves_prefix && Phrase::new(prefix).is_ok_and(|phrase| phrase.starts(part)));
        let for_program = grant.is_none().then(|| prefix.map(Rule::Prefix));
        let remedy: Option<Vec<_>> =
            for_program.into_iter().chain(writes.iter().map(|write| self.edit_rule(write))).collect();
        ruling(Standing::Asks, notes, remedy.or_else(exactly))
    }

    fn runs_as_everyday_git(&self, part: &Part, access: Access) -> bool {
        part.is_everyday_git && access == Access::Git && self.policy.mode == Mode::Auto
    }

    /// A part that only reads needs no rule beside one that does more, if it reads no more than the sandbox allows.
    fn goes_along(&self, part: &Part, confined: bool) -> bool {
        let is_harmless = confined || part.inert || (part.reads_inside && !self.plan.has_hidden_files);
        part.only_reads && part.writes.is_empty() && is_harmless && self.has_part(|other| !other.only_reads)
    }

    /// Git that could only fail in the sandbox asks for its level at once. A push always asks.
    fn must_leave(&self, part: &Part) -> bool {
        let pushes = part.words.iter().any(|word| word == "push");
        part.is_outward_git && (pushes || self.plan.access.is_none())
    }

    fn has_part(&self, fits: impl Fn(&Part) -> bool) -> bool {
        self.plan.analysis.parts.iter().any(fits)
    }

    /// What no `allow` rule overrides.
    fn always_asks(&self, part: &Part) -> Option<(Standing, PartNote)> {
        let read = || part.reads.iter().map(|path| self.relative(path));
        let by_command = self.ask.iter().find(|rule| rule.occurs_in(part)).map(|found| found.rule);
        let by_read = || read().find_map(|path| self.reads.ask.covering(path));
        let by_edit = || self.written(part).find_map(|path| self.edits.ask.covering(path));
        if let Some(path) = read().find(|path| is_secret(path)) {
            Some((Standing::Risky, PartNote::ReadsSecret { path: slashed(path) }))
        } else if let Some(path) = self.written(part).find(|path| is_protected(path)) {
            Some((Standing::Risky, PartNote::Writes { path: slashed(path) }))
        } else {
            let standing = if part.risk.is_some() { Standing::Risky } else { Standing::Asks };
            by_command
                .or_else(by_read)
                .or_else(by_edit)
                .map(|rule| (standing, PartNote::YourRuleAsks { rule: rule.to_string() }))
        }
    }

    /// A part needs more than `access`, and has a rule for that. It would run only to fail.
    pub fn falls_short_of_a_rule(&self, access: Access) -> bool {
        self.has_part(|part| !covers(access, part.needs) && self.granting(part.needs).any(|rule| rule.occurs_in(part)))
    }

    /// The `allow` rules that grant `access`. In plan mode none does.
    fn granting(&self, access: Access) -> impl Iterator<Item = &CommandRule<'a>> {
        self.allow.iter().filter(move |rule| covers(rule.access, access) && access != Access::ReadOnly)
    }

    fn may_write(&self, write: &Write, access: Access) -> bool {
        let has_private_temp = cfg!(target_os = "linux") && self.policy.sandbox && access < Access::Full;
        let allowed = |path: &PathBuf| match path.strip_prefix(&self.policy.root) {
            Ok(inside) => access != Access::ReadOnly && self.edits.allow.covering(inside).is_some(),
            Err(_) => has_private_temp && path.parent() == Some(Path::new("/tmp")),
        };
        !write.paths.is_empty() && write.paths.iter().all(allowed)
    }

    fn edit_rule(&self, write: &Write) -> Option<Rule> {
        let [path] = write.paths.as_slice() else { return None };
        let name = slashed(path.strip_prefix(&self.policy.root).ok()?);
        (!PathPattern::is_glob(&name) && !name.contains(['\\', '}'])).then(|| Rule::Edit { edit: format!("./{name}") })
    }

    fn written<'p>(&'p self, part: &'p Part) -> impl Iterator<Item = &'p Path> {
        part.writes.iter().flat_map(|write| &write.paths).map(|path| self.relative(path))
    }

    fn relative<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(&self.policy.root).unwrap_or(path)
    }

    fn line(&self) -> &'a str {
        self.plan.command.trim()
    }
}
