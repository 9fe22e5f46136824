//! The hooks that a turn has, whichever agent they were written for.

use std::collections::BTreeMap;

use belay_base::Notice;
use belay_shell::Interpreter;
use belay_tools::Seal;
use regex::Regex;

use super::dialect::{Dialect, HookEvent};
use crate::policy::Rule;

/// They run in this order.
#[derive(Clone, Default)]
pub struct Hooks(pub Vec<Hook>);

#[derive(Clone)]
pub struct Hook {
    pub event: HookEvent,
    pub matcher: Matcher,
    /// It runs only for a call that one of these is about. None for any call.
    pub conditions: Option<Vec<Rule>>,
    pub action: HookAction,
    /// It hears of a call in the first of these in which its matcher fits. Never empty.
    pub dialects: Vec<&'static dyn Dialect>,
    pub seconds: u64,
    /// Nothing waits for it, so it decides nothing.
    pub in_background: bool,
    pub variables: BTreeMap<String, String>,
    /// Set if it is a folder's own.
    pub seal: Option<Seal>,
}

#[derive(Clone)]
pub enum HookAction {
    /// With `args`, `command` is a program, and no shell is involved.
    Run { command: String, args: Option<Vec<String>>, shell: Interpreter },
    /// A guard that Belay can't run. Its calls ask, and its messages are not sent.
    Unrunnable { description: String, cause: String },
}

/// The default matches everything.
#[derive(Clone, Default)]
pub struct Matcher(Option<Pattern>);

#[derive(Clone)]
struct Pattern {
    text: String,
    whole: Regex,
    anywhere: Regex,
}

impl Hooks {
    pub(crate) fn at(&self, event: HookEvent) -> impl Iterator<Item = &Hook> {
        self.0.iter().filter(move |hook| hook.event == event)
    }

    /// One for each matcher that fits none of these tools.
    pub(crate) fn warnings(&self, tools: &[&str]) -> Vec<Notice> {
        let is_idle = |hook: &&Hook| hook.event.is_about_a_call() && !tools.iter().any(|tool| hook.may_match(tool));
        let warning = |hook: &Hook| {
            let matcher = hook.matcher.0.as_ref()?.text.clone();
            Some(Notice::HookMatchesNothing { event: hook.event.to_string(), matcher })
        };
        self.0.iter().filter(is_idle).filter_map(warning).collect()
    }
}

impl Hook {
    pub(super) fn may_match(&self, tool: &str) -> bool {
        let fits = |at, dialect: &dyn Dialect| dialect.tool_names(tool).iter().any(|name| self.knows(at, name, tool));
        self.dialects.iter().enumerate().any(|(at, dialect)| fits(at, *dialect))
    }

    /// Whether its matcher fits `name`, which its dialect number `at` has for `tool`.
    pub(super) fn knows(&self, at: usize, name: &str, tool: &str) -> bool {
        let is_loose = self.dialects.get(at).is_some_and(|dialect| dialect.matches_anywhere());
        self.matcher.matches(name, is_loose && (at == 0 || name != tool))
    }
}

impl HookAction {
    /// All that it runs, for the user to read.
    pub fn line(&self) -> String {
        match self {
            Self::Run { command, args, .. } => {
                let arguments = args.iter().flatten().map(|argument| format!(" {argument:?}"));
                [command.clone()].into_iter().chain(arguments).collect()
            }
            Self::Unrunnable { description, .. } => description.clone(),
        }
    }
}

impl Matcher {
    /// Names with `|` or `,` between them, or else a regular expression.
    pub fn new(text: &str) -> Result<Self, String> {
        if matches!(text.trim(), "" | "*") {
            return Ok(Self(None));
        }
        let is_list = text.chars().all(|letter| letter.is_ascii_alphanumeric() || "_- ,|".contains(letter));
        let names = || text.split([',', '|']).map(str::trim).collect::<Vec<_>>().join("|");
        let anywhere = if is_list { format!("^(?:{})$", names()) } else { text.to_owned() };
        let has_anchor = anywhere.starts_with('^') || anywhere.ends_with('$');
        let whole = if has_anchor { anywhere.clone() } else { format!("^(?:{anywhere})$") };
        let compile = |source: &str| Regex::new(source).map_err(|_| format!("`{text}` is no regular expression"));
        Ok(Self(Some(Pattern { text: text.into(), whole: compile(&whole)?, anywhere: compile(&anywhere)? })))
    }

    pub(super) fn matches(&self, name: &str, is_loose: bool) -> bool {
        self.0.as_ref().is_none_or(|pattern| if is_loose { &pattern.anywhere } else { &pattern.whole }.is_match(name))
    }
}

/// Replaces each `${NAME}`.
pub fn fill_in_variables(text: &str, variables: &BTreeMap<String, String>) -> String {
    variables.iter().fold(text.into(), |text, (name, value)| text.replace(&format!("${{{name}}}"), value))
}
