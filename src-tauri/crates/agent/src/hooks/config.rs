//! Hooks as users write them.

use std::collections::BTreeMap;
use std::fmt;

use belay_base::Notice;
use belay_tools::Seal;
use regex::Regex;
use serde::Deserialize;
use serde::de::IgnoredAny;

const DEFAULT_SECONDS: u64 = 60;
/// They only change what other programs show.
const COSMETIC_KEYS: [&str; 2] = ["statusMessage", "description"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub enum HookEvent {
    SessionStart,
    UserPromptSubmit,
    PreToolUse,
    PostToolUse,
    Stop,
}

/// The value of `hooks`. They run in the order in which they were written.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Hooks(BTreeMap<HookEvent, Vec<Group>>);

#[derive(Clone, Debug, Deserialize)]
struct Group {
    #[serde(default)]
    matcher: Matcher,
    hooks: Vec<Hook>,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Hook {
    #[serde(default, rename = "type")]
    _kind: Kind,
    pub command: String,
    /// With these, `command` is a program, and no shell is involved.
    pub args: Option<Vec<String>>,
    timeout: Option<std::num::NonZeroU64>,
    #[serde(flatten)]
    unknown: BTreeMap<String, IgnoredAny>,
    #[serde(skip)]
    pub variables: BTreeMap<String, String>,
    /// Set if it is a folder's own.
    #[serde(skip)]
    pub seal: Option<Seal>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    Command,
}

/// None matches everything.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "String")]
struct Matcher(Option<(String, Regex)>);

impl Hooks {
    pub fn extend(&mut self, more: Self) {
        more.0.into_iter().for_each(|(event, groups)| self.0.entry(event).or_default().extend(groups));
    }

    /// Gives each hook these variables.
    pub fn set_variables(&mut self, variables: &BTreeMap<String, String>) {
        self.each().for_each(|hook| hook.variables.clone_from(variables));
    }

    /// Lets each hook run only while `seal` holds.
    pub fn seal(&mut self, seal: &Seal) {
        self.each().for_each(|hook| hook.seal = Some(seal.clone()));
    }

    /// When each one runs, and its command.
    pub fn describe(&self) -> Vec<(String, String)> {
        let mut all = Vec::new();
        for (event, group) in self.groups() {
            let when = group.matcher.0.as_ref().map_or(format!("{event:?}"), |(text, _)| format!("{event:?} {text}"));
            all.extend(group.hooks.iter().map(|hook| (when.clone(), hook.line())));
        }
        all
    }

    /// `subject` is a tool's name or how a session starts. Without one, matchers don't count.
    pub(crate) fn matching(&self, event: HookEvent, subject: Option<&str>) -> Vec<&Hook> {
        let groups = self.0.get(&event).into_iter().flatten();
        let matching = groups.filter(|group| subject.is_none_or(|subject| group.matcher.matches(subject)));
        matching.flat_map(|group| &group.hooks).collect()
    }

    /// One for each matcher that fits none of these tools, and for each key that has no effect.
    pub(crate) fn warnings(&self, tools: &[&str]) -> Vec<Notice> {
        let mut warnings = Vec::new();
        for (event, group) in self.groups() {
            if let (HookEvent::PreToolUse | HookEvent::PostToolUse, Some((matcher, _))) = (event, &group.matcher.0)
                && !tools.iter().any(|tool| group.matcher.matches(tool))
            {
                warnings.push(Notice::HookMatchesNothing { event: event.to_string(), matcher: matcher.clone() });
            }
            for hook in &group.hooks {
                for key in hook.unknown.keys().filter(|key| !COSMETIC_KEYS.contains(&key.as_str())) {
                    warnings.push(Notice::HookKeyIgnored {
                        event: event.to_string(),
                        command: hook.line(),
                        key: key.clone(),
                    });
                }
            }
        }
        warnings
    }

    fn each(&mut self) -> impl Iterator<Item = &mut Hook> {
        self.0.values_mut().flatten().flat_map(|group| &mut group.hooks)
    }

    fn groups(&self) -> impl Iterator<Item = (HookEvent, &Group)> {
        self.0.iter().flat_map(|(event, groups)| groups.iter().map(|group| (*event, group)))
    }
}

// As a string, the key is named in the path to a mistake below it.
impl TryFrom<String> for HookEvent {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let all = [Self::SessionStart, Self::UserPromptSubmit, Self::PreToolUse, Self::PostToolUse, Self::Stop];
        all.into_iter().find(|event| format!("{event:?}") == name).ok_or_else(|| format!("`{name}` is none of {all:?}"))
    }
}

impl fmt::Display for HookEvent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

impl Hook {
    /// All that it runs, for the user to read.
    pub fn line(&self) -> String {
        let arguments = self.args.iter().flatten().map(|argument| format!(" {argument:?}"));
        [self.command.clone()].into_iter().chain(arguments).collect()
    }

    pub fn seconds(&self) -> u64 {
        self.timeout.map_or(DEFAULT_SECONDS, Into::into)
    }
}

impl Matcher {
    fn matches(&self, name: &str) -> bool {
        self.0.as_ref().is_none_or(|(_, whole)| whole.is_match(name))
    }
}

impl TryFrom<String> for Matcher {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if matches!(text.trim(), "" | "*") {
            return Ok(Self(None));
        }
        let whole = Regex::new(&format!("^(?:{text})$")).map_err(|_| format!("`{text}` is no regular expression"))?;
        Ok(Self(Some((text, whole))))
    }
}
