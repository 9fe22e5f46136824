//! The value of `hooks`, as Belay, Claude Code and Gemini CLI have it.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::path::Path;

use belay_agent::hooks::{Hook, HookAction, HookEvent, Hooks, Matcher, Shells};
use belay_base::Notice;
use belay_shell::Interpreter;
use belay_tools::Seal;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::Object;
use super::names::{Names, guess_names};
use super::rules::{Meaning, meaning};
use super::tools::{GEMINI_EVENTS, without_plugin};
use crate::settings::Mistake;

/// They only change what other programs show.
const COSMETIC_KEYS: [&str; 5] = ["statusMessage", "description", "name", "rewakeMessage", "rewakeSummary"];
/// The user waits for these before anything happens.
const MESSAGE_SECONDS: u64 = 60;
const DEFAULT_SECONDS: u64 = 600;

/// Reading them never fails: each keeps its own mistake.
#[derive(Clone, Debug, Default)]
pub(crate) struct WrittenHooks(Vec<Written>);

#[derive(Clone, Debug, Default)]
struct Written {
    event: String,
    matcher: String,
    handler: Handler,
    mistake: Option<Mistake>,
    /// For a hook whose own text does not tell.
    likely_names: Option<Names>,
    variables: BTreeMap<String, String>,
    seal: Option<Seal>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a hook: an object with `command`")]
struct Handler {
    #[serde(rename = "type")]
    kind: Option<String>,
    command: String,
    args: Option<Vec<String>>,
    timeout: Option<NonZeroU64>,
    #[serde(rename = "if")]
    condition: Option<String>,
    #[serde(rename = "async")]
    in_background: bool,
    async_rewake: bool,
    shell: Option<String>,
    env: BTreeMap<String, String>,
    names: Option<Names>,
    #[serde(flatten)]
    other: Object,
}

impl<'de> Deserialize<'de> for WrittenHooks {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Object::deserialize(from).map(Self::read)
    }
}

impl WrittenHooks {
    pub fn read(events: Object) -> Self {
        let mut all = Vec::new();
        for (event, groups) in events {
            let (is_list, groups) = (groups.is_array(), groups.as_array().cloned().unwrap_or(vec![groups]));
            for (group_at, group) in groups.iter().enumerate() {
                let keys = |more: &[&str]| {
                    ["hooks", &event, &group_at.to_string()].iter().chain(more).map(|key| (*key).into()).collect()
                };
                let matcher = match &group["matcher"] {
                    Value::Null => Ok(""),
                    other => other.as_str().ok_or_else(|| format!("`{other}` is no text")),
                };
                let written = Written {
                    event: event.clone(),
                    matcher: matcher.clone().unwrap_or_default().into(),
                    ..Written::default()
                };
                let Some(handlers) = group["hooks"].as_array().filter(|_| is_list) else {
                    let cause = "an event needs a list of objects, each with a list `hooks`".into();
                    all.push(Written { mistake: Some((keys(&[]), cause)), ..written });
                    continue;
                };
                let of_matcher = matcher.and_then(Matcher::new).err().map(|cause| (keys(&["matcher"]), cause));
                for (at, handler) in handlers.iter().enumerate() {
                    let handler = Handler::read(handler).map_err(|cause| (keys(&["hooks", &at.to_string()]), cause));
                    let mistake = of_matcher.clone().or(handler.clone().err());
                    all.push(Written { handler: handler.unwrap_or_default(), mistake, ..written.clone() });
                }
            }
        }
        Self(all)
    }

    /// For Belay's own settings, where a mistake stops every turn until it is corrected.
    pub fn check(&self) -> Result<(), Mistake> {
        for hook in &self.0 {
            let is_misspelt = |event: &HookEvent| event.to_string().eq_ignore_ascii_case(&hook.event.replace('_', ""));
            match (hook.event(), HookEvent::ALL.into_iter().find(is_misspelt), &hook.mistake) {
                (None, Some(meant), _) => {
                    return Err((vec!["hooks".into(), hook.event.clone()], format!("write `{meant}`")));
                }
                (Some(_), _, Some(mistake)) => return Err(mistake.clone()),
                _ => {}
            }
        }
        Ok(())
    }

    pub fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    /// They stand in this agent's own settings.
    pub fn written_for(mut self, names: Names, variables: &BTreeMap<String, String>) -> Self {
        for hook in &mut self.0 {
            hook.handler.names.get_or_insert(names);
            hook.variables.clone_from(variables);
        }
        self
    }

    pub fn of_plugin(mut self, likely_names: Option<Names>, variables: &BTreeMap<String, String>) -> Self {
        self.0.iter_mut().for_each(|hook| (hook.likely_names, hook.variables) = (likely_names, variables.clone()));
        self
    }

    /// Lets each hook run only while `seal` holds.
    pub fn seal(&mut self, seal: &Seal) {
        self.0.iter_mut().for_each(|hook| hook.seal = Some(seal.clone()));
    }

    /// For a file that has lost its trust: nothing runs, and the calls that its guards would check ask instead.
    pub fn into_idle_guards(mut self) -> Self {
        self.0.retain(|hook| hook.event() == Some(HookEvent::PreToolUse));
        let cause = "its file has changed, and waits for trust";
        self.0.iter_mut().for_each(|hook| hook.mistake = Some((Vec::new(), cause.into())));
        self
    }

    /// When each one runs, and its command.
    pub fn describe(&self) -> Vec<(String, String)> {
        let describe = |hook: &Written| {
            let condition = hook.handler.condition.iter().map(|rule| format!("if {rule}"));
            let matcher = Some(hook.matcher.clone()).filter(|matcher| !matches!(matcher.trim(), "" | "*"));
            let when: Vec<_> = [hook.event.clone()].into_iter().chain(matcher).chain(condition).collect();
            let variables = hook.handler.env.iter().map(|(name, value)| format!("\n{name}={value}"));
            Some((when.join(" "), [hook.action()?.line()].into_iter().chain(variables).collect()))
        };
        self.0.iter().filter_map(describe).collect()
    }

    /// What is left out, or held in another way.
    pub fn notes(&self) -> Vec<Notice> {
        let mut notes: Vec<_> = self.0.iter().flat_map(Written::notes).collect();
        notes.dedup();
        notes
    }

    /// It reads the scripts that the hooks name.
    pub fn build(&self, root: &Path) -> Hooks {
        Hooks(self.0.iter().filter_map(|hook| hook.build(root)).collect())
    }
}

impl Handler {
    fn read(written: &Value) -> Result<Self, String> {
        let handler = Self::deserialize(written).map_err(|error| error.to_string())?;
        if handler.is_command() && handler.command.trim().is_empty() {
            return Err("a hook needs `command`".into());
        }
        Ok(handler)
    }

    fn shell(&self) -> Result<Interpreter, &'static str> {
        match self.args {
            Some(_) => Ok(Interpreter::here()),
            None => Shells::here().choose(self.shell.as_deref(), &self.command),
        }
    }

    fn is_command(&self) -> bool {
        self.kind.as_deref().is_none_or(|kind| kind == "command")
    }
}

impl Written {
    fn event(&self) -> Option<HookEvent> {
        self.geminis_event().or(HookEvent::ALL.into_iter().find(|event| event.to_string() == self.event))
    }

    fn geminis_event(&self) -> Option<HookEvent> {
        GEMINI_EVENTS.iter().find(|(_, name)| *name == self.event).map(|(event, _)| *event)
    }

    fn in_background(&self) -> bool {
        self.handler.in_background || self.handler.async_rewake || self.event() == Some(HookEvent::Notification)
    }

    fn why_it_cannot_run(&self) -> Option<String> {
        let kind = &self.handler.kind;
        match &self.mistake {
            _ if self.event().is_none() => Some("Belay has no such moment".into()),
            Some((_, cause)) => Some(cause.clone()),
            None if !self.handler.is_command() => {
                Some(format!("its type is `{}`, and Belay runs only commands", kind.as_ref()?))
            }
            None => self.handler.shell().err().map(Into::into),
        }
    }

    /// None if it is left out.
    fn action(&self) -> Option<HookAction> {
        let Handler { command, args, other, .. } = self.handler.clone();
        let Some(cause) = self.why_it_cannot_run() else {
            return Some(HookAction::Run { command, args, shell: self.handler.shell().ok()? });
        };
        let is_guard =
            matches!(self.event()?, HookEvent::PreToolUse | HookEvent::UserPromptSubmit) && !self.in_background();
        let named = ["url", "prompt", "tool"].iter().find_map(|key| other.get(*key)?.as_str()).unwrap_or(&command);
        let description = belay_base::text::clip(if named.is_empty() { &self.event } else { named }, 200).into();
        is_guard.then_some(HookAction::Unrunnable { description, cause })
    }

    fn notes(&self) -> Vec<Notice> {
        let event = self.event.clone();
        vec![match self.action() {
            None => Notice::HookLeftOut { event, cause: self.why_it_cannot_run().unwrap_or_default() },
            Some(HookAction::Unrunnable { description: command, cause }) => match self.event() {
                Some(HookEvent::UserPromptSubmit) => Notice::GuardKeepsMessages { command, cause },
                _ => Notice::GuardAsksInstead { event, command, cause },
            },
            Some(action) => {
                let unknown = self.handler.other.keys().filter(|key| !COSMETIC_KEYS.contains(&key.as_str()));
                let note = |key: &String| Notice::HookKeyIgnored {
                    event: event.clone(),
                    command: action.line(),
                    key: key.clone(),
                };
                return unknown.map(note).collect();
            }
        }]
    }

    fn build(&self, root: &Path) -> Option<Hook> {
        let (event, action) = (self.event()?, self.action()?);
        let variables: BTreeMap<_, _> = self.variables.clone().into_iter().chain(self.handler.env.clone()).collect();
        let told = self.handler.names.or(self.geminis_event().map(|_| Names::Gemini));
        let otherwise =
            self.likely_names.or(self.handler.condition.as_ref().map(|_| Names::Claude)).unwrap_or(Names::Belay);
        let names = told.unwrap_or_else(|| guess_names(&action.line(), &variables, root, otherwise));
        let conditions = self.handler.condition.as_ref().and_then(|rule| match meaning(rule, None, root) {
            Meaning::Rules(rules) => Some(rules),
            Meaning::Unclear { .. } => None,
        });
        let default = if event == HookEvent::UserPromptSubmit { MESSAGE_SECONDS } else { DEFAULT_SECONDS };
        let seconds =
            |limit: NonZeroU64| if names == Names::Gemini { limit.get().div_ceil(1_000) } else { limit.get() };
        let matcher = match self.matcher.trim() {
            // Gemini CLI's word for the one notification that there is.
            "ToolPermission" => "permission_prompt".into(),
            // For it, even a plain word is a regular expression.
            text if names == Names::Gemini && !matches!(text, "" | "*") => format!("(?:{text})"),
            text => without_plugin(text),
        };
        Some(Hook {
            event,
            matcher: Matcher::new(&matcher).unwrap_or_default(),
            conditions,
            action,
            dialects: names.dialects(),
            seconds: self.handler.timeout.map_or(default, seconds),
            in_background: self.in_background(),
            variables,
            seal: self.seal.clone(),
        })
    }
}
