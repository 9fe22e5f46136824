//! An agent's definition: Markdown, whose front matter Claude Code, Gemini CLI, Cursor and Copilot write alike.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use belay_agent::hooks::{Hook, HookAction, HookEvent, Matcher, fill_in_variables};
use belay_agent::{AgentKind, Bounds, MarkdownFile};
use belay_base::{Notice, pattern};
use regex::Regex;

use super::command::{CommandPlace, description};
use super::rules::{add_rules, own_tools, split};
use super::tools::OtherAgent;
use super::{Names, without_effect};
use crate::RuleList;
use crate::settings::Local;

const KNOWN_KEYS: &str = "name description tools disallowedTools model maxTurns max_turns readonly hooks color kind";
/// Copilot's names, each with Claude Code's.
const COPILOTS: [(&str, &str); 8] = [
    ("read", "Read"),
    ("codebase", "Read Grep Glob"),
    ("search", "Read Grep Glob"),
    ("edit", "Edit Write"),
    ("execute", "Bash"),
    ("runCommands", "Bash"),
    ("web", "WebFetch WebSearch"),
    ("fetch", "WebFetch"),
];

pub(crate) fn read_agent(
    page: &MarkdownFile,
    name: String,
    place: &CommandPlace,
    notes: &mut Vec<Notice>,
) -> AgentKind {
    let written = page.list("tools", &[',', ' ']).filter(|_| page.get("tools").is_some());
    let is_plan = page.get("permissionMode").is_some_and(|mode| mode == "plan");
    let is_known =
        |key: &&str| KNOWN_KEYS.split(' ').any(|known| known == *key) || (is_plan && *key == "permissionMode");
    let idle = written.iter().flatten().filter(|tool| tools(tool).is_empty()).map(|tool| format!("tools.{tool}"));
    notes.extend(without_effect(page.keys().filter(|key| !is_known(key)).map(String::from).chain(idle)));
    let mut bounds = bounds(page, "disallowedTools", place.root, notes);
    // A tool that is listed only for some calls is given whole, and the user checks each call.
    let narrowed = written.iter().flatten().filter(|tool| split(tool).1.is_some_and(|calls| calls != "*"));
    let matchers: Vec<_> =
        narrowed.map(|tool| split(tool).0).filter(|tool| !matches!(*tool, "Agent" | "Task")).collect();
    if !matchers.is_empty() {
        notes.push(Notice::ToolAsksEachTime { tools: matchers.join(", ") });
        bounds.guards.push(guard(
            &matchers.join("|"),
            "tools",
            "the agent's definition lists only some calls of this tool",
        ));
    }
    AgentKind {
        name,
        description: description(&page.get("description").unwrap_or_default(), &page.body),
        prompt: fill_in_variables(&page.body, place.variables),
        tools: written.map(|written| written.iter().flat_map(|tool| tools(tool)).collect()),
        bounds,
        model: page
            .get("model")
            .filter(|model| !matches!(model.as_str(), "inherit" | "default" | "fast") && !model.contains(' ')),
        max_steps: page.get("maxTurns").or(page.get("max_turns")).and_then(|steps| steps.parse().ok()),
        only_reads: is_plan || page.is_on("readonly"),
        briefing: None,
    }
}

/// What the list under `key` denies, and what stands in for the guards under `hooks`.
pub(super) fn bounds(page: &MarkdownFile, key: &str, root: &Path, notes: &mut Vec<Notice>) -> Bounds {
    static MATCHER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"matcher["']?:\s*["']?([^"'\n]*)"#));
    let mut denied = Local::default();
    add_rules(&mut denied, RuleList::Deny, page.list(key, &[',', ' ']).unwrap_or_default(), root, notes);
    let mut bounds = Bounds { deny: denied.permissions.deny, guards: Vec::new() };
    let Some(hooks) = page.raw("hooks") else { return bounds };
    let cause = "Belay runs no hooks from the top of a Markdown file";
    let Some((_, guards)) = hooks.split_once("PreToolUse") else {
        notes.extend(without_effect(["hooks"]));
        return bounds;
    };
    let matchers: Vec<_> =
        MATCHER.captures_iter(guards).filter_map(|found| Some(found.get(1)?.as_str().trim())).collect();
    let is_for_all = matchers.iter().any(|matcher| matches!(*matcher, "" | "*"));
    bounds.guards.push(guard(&if is_for_all { String::new() } else { matchers.join("|") }, "hooks", cause));
    notes.push(Notice::GuardAsksInstead { event: "PreToolUse".into(), command: "hooks".into(), cause: cause.into() });
    bounds
}

/// Makes each call that `matcher` fits ask.
fn guard(matcher: &str, key: &str, cause: &str) -> Hook {
    Hook {
        event: HookEvent::PreToolUse,
        matcher: Matcher::new(matcher).unwrap_or_default(),
        conditions: None,
        action: HookAction::Unrunnable { description: key.into(), cause: cause.into() },
        dialects: Names::Claude.dialects(),
        seconds: 0,
        in_background: false,
        variables: BTreeMap::new(),
        seal: None,
    }
}

/// Belay's tools for one entry of `tools`.
fn tools(written: &str) -> Vec<String> {
    let name = split(written).0;
    let copilots = COPILOTS
        .iter()
        .filter(|(known, _)| name.split('/').next() == Some(known))
        .flat_map(|(_, names)| names.split(' '));
    let mut own: Vec<_> = copilots.chain([name]).flat_map(own_tools).collect();
    own.extend(OtherAgent::Gemini.own_tools(name).into_iter().map(String::from));
    // One of Belay's own, or a discovered one.
    if name.contains('_') {
        own.push(name.into());
    }
    own
}
