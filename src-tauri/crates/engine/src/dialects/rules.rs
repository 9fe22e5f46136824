//! Claude Code's permission rules: `Tool`, or `Tool(specifier)`.

use std::path::Path;

use belay_agent::policy::{READING_TOOLS, Rule};
use belay_base::Notice;
use belay_shell::Phrase;

use super::paths::{globs, is_for_builds};
use super::tools::{OtherAgent, without_plugin};
use super::without_effect;
use crate::RuleList;
use crate::settings::Local;

/// What a rule comes to in Belay.
pub(super) enum Meaning {
    /// None of them if Belay has no such tool.
    Rules(Vec<Rule>),
    /// `tools` are the rules for every call of its tool.
    Unclear { tools: Vec<Rule>, cause: String },
}

/// Among Belay's own rules, it would else be taken for a command's first words.
pub(crate) fn is_claudes_rule(rule: &Rule) -> bool {
    let Rule::Prefix(text) = rule else { return false };
    let (tool, _) = split(text);
    (tool.starts_with("mcp__") && !tool.contains(' ')) || !OtherAgent::Claude.own_tools(tool).is_empty()
}

/// For Belay's own settings, into which people paste such rules.
pub(crate) fn translate_rules(mut local: Local, root: &Path, notes: &mut Vec<Notice>) -> Local {
    for list in [RuleList::Allow, RuleList::Ask, RuleList::Deny] {
        let pasted = local.rules_mut(list).extract_if(.., |rule| is_claudes_rule(rule));
        let pasted = pasted.map(|rule| rule.to_string()).collect();
        add_rules(&mut local, list, pasted, root, notes);
    }
    local
}

pub(super) fn add_rules(local: &mut Local, list: RuleList, written: Vec<String>, root: &Path, notes: &mut Vec<Notice>) {
    let mut idle = Vec::new();
    for rule in written {
        if let (RuleList::Deny, (tool @ ("Agent" | "Task" | "Skill"), Some(name))) = (list, split(&rule)) {
            let kind = if tool == "Skill" { "skill" } else { "agent" };
            local.tools.exclude.push(format!("{kind}:{}", name.trim_end_matches(" *")));
            continue;
        }
        match meaning(&rule, Some(list), root) {
            Meaning::Rules(rules) if rules.is_empty() && (list == RuleList::Allow || is_lacking(&rule)) => {
                idle.push(rule)
            }
            Meaning::Rules(rules) if rules.is_empty() => {
                notes.push(Notice::RuleLeftOut { rule, cause: "Belay knows no tool of that name".into() });
            }
            Meaning::Rules(rules) => {
                let read =
                    rules.iter().filter_map(|rule| if let Rule::Read { read } = rule { Some(read) } else { None });
                local.open_to_commands.extend(read.filter(|glob| is_for_builds(glob)).cloned());
                add(local, list, rules);
            }
            Meaning::Unclear { tools, cause } if list == RuleList::Allow || tools.is_empty() => {
                notes.push(Notice::RuleLeftOut { rule, cause });
            }
            Meaning::Unclear { tools, cause } => {
                add(local, list, tools);
                notes.push(Notice::RuleWidened { rule, cause });
            }
        }
    }
    notes.extend(without_effect(idle));
}

fn add(local: &mut Local, list: RuleList, rules: Vec<Rule>) {
    if list == RuleList::Ask {
        local.permissions.ask_in_every_mode.extend(rules.clone());
    }
    local.rules_mut(list).extend(rules);
}

/// Belay has nothing like this tool of Claude Code's, so there is nothing to restrict.
fn is_lacking(rule: &str) -> bool {
    let lacking =
        "NotebookEdit PowerShell Skill SlashCommand EnterPlanMode ExitPlanMode EnterWorktree LSP Monitor Artifact";
    lacking.split(' ').any(|name| name == split(rule).0)
}

/// `list` is None for a hook's `if`.
pub(super) fn meaning(text: &str, list: Option<RuleList>, root: &Path) -> Meaning {
    let (tool, specifier) = split(text);
    let tool = if tool == "PowerShell" && cfg!(windows) { "Bash" } else { tool };
    let is_allow = list == Some(RuleList::Allow);
    let meant = OtherAgent::Claude.all_tools().find(|known| !is_allow && known.eq_ignore_ascii_case(tool));
    let tool = meant.unwrap_or(tool);
    let unclear = |cause: &str| Meaning::Unclear { tools: whole_tool(tool, is_allow), cause: cause.into() };
    if tool.is_empty() || tool.contains([' ', '{']) || (specifier.is_none() && text.contains('(')) {
        return unclear("it is not written as `Tool` or `Tool(…)`");
    }
    let Some(specifier) = specifier.filter(|specifier| !matches!(*specifier, "" | "*")) else {
        return Meaning::Rules(whole_tool(tool, is_allow));
    };
    let rules = match tool {
        "Bash" if specifier.ends_with(":true") && !specifier.contains(' ') => {
            return unclear("it is about an argument");
        }
        "Bash" => vec![command_rule(specifier, is_allow)],
        // To leave an exception out is the stricter reading.
        _ if specifier.starts_with('!') => {
            return Meaning::Unclear { tools: Vec::new(), cause: "Belay's rules have no exceptions".into() };
        }
        "Read" | "Grep" | "Glob" | "NotebookRead" => read_rules(specifier, list, root),
        "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => {
            let globs = globs(specifier, root, !is_allow && list.is_some());
            globs.into_iter().map(|edit| Rule::Edit { edit }).collect()
        }
        "WebFetch" => {
            let host = specifier.strip_prefix("domain:").unwrap_or(specifier).trim();
            let host = if is_allow {
                host
            } else {
                host.rsplit("://").next().unwrap_or(host).split('/').next().unwrap_or(host)
            };
            vec![Rule::Host { host: host.into() }]
        }
        _ if whole_tool(tool, false).is_empty() => Vec::new(),
        _ => return unclear("Belay has rules only for all calls of that tool"),
    };
    match rules.iter().find_map(|rule| rule.check().err()) {
        Some(cause) => unclear(&cause),
        None => Meaning::Rules(rules),
    }
}

/// The patterns of Belay's tools for one name.
pub(super) fn own_tools(name: &str) -> Vec<String> {
    let name = without_plugin(name);
    let Some(outside) = name.strip_prefix("mcp__") else {
        let is_meant = |known: &&str| name.contains('*') && belay_agent::policy::names(&name, known);
        let meant =
            OtherAgent::Claude.all_tools().filter(is_meant).flat_map(|known| OtherAgent::Claude.own_tools(known));
        let own = meant.chain(OtherAgent::Claude.own_tools(&name)).map(String::from);
        return own.chain(name.contains('*').then(|| name.clone())).collect();
    };
    vec![match outside.split_once("__") {
        _ if outside.contains('*') => name.clone(),
        Some((server, tool)) => belay_mcp::qualified(server, tool),
        None => format!("{name}__*"),
    }]
}

/// The tool, and what stands in its brackets.
pub(super) fn split(text: &str) -> (&str, Option<&str>) {
    let (tool, rest) = text.trim().split_once('(').unwrap_or((text.trim(), ""));
    (tool.trim(), rest.strip_suffix(')').map(str::trim))
}

/// `allow` rules are never made wider than they were written, and the others never narrower.
pub(super) fn command_rule(specifier: &str, is_allow: bool) -> Rule {
    let start = specifier.strip_suffix(":*").or(specifier.strip_suffix(" *")).map(str::trim);
    match start {
        // `npm run test:*` is also meant for `npm run test:unit`.
        Some(start) if !is_allow && specifier.ends_with(":*") && start.contains(" run ") => {
            Rule::Matches { matches: format!("{start}*") }
        }
        Some(start) if !start.contains('*') && Phrase::new(start).is_ok() => Rule::Prefix(start.into()),
        Some(start) => Rule::Matches { matches: format!("{start} *") },
        None if is_allow && !specifier.contains('*') => {
            Rule::Command { command: specifier.into(), access: None, exact: Some(true) }
        }
        None => Rule::Matches { matches: specifier.into() },
    }
}

fn whole_tool(tool: &str, is_allow: bool) -> Vec<Rule> {
    let tools = match tool {
        "Edit" | "MultiEdit" => return vec![Rule::Edit { edit: "**".into() }],
        _ if is_allow && tool.contains('*') && !tool.strip_prefix("mcp__").is_some_and(|rest| rest.contains("__")) => {
            Vec::new()
        }
        "Read" => READING_TOOLS.map(String::from).into(),
        // The other tools that stand for the same name can do more.
        _ if is_allow => own_tools(tool).into_iter().take(1).collect(),
        _ => own_tools(tool),
    };
    tools.into_iter().map(|tool| Rule::Tool { tool }).collect()
}

/// What may not be read may not be written either. Reading needs no `allow` rule.
fn read_rules(path: &str, list: Option<RuleList>, root: &Path) -> Vec<Rule> {
    if list == Some(RuleList::Allow) {
        return Vec::new();
    }
    let mut rules = Vec::new();
    for glob in globs(path, root, list.is_some()) {
        // The sandbox hides a folder at once, and its files one by one.
        let read = glob.strip_suffix("/**").filter(|folder| folder.contains('/')).unwrap_or(&glob).into();
        rules.push(Rule::Read { read });
        rules.extend((list == Some(RuleList::Deny) && !is_for_builds(&glob)).then_some(Rule::Edit { edit: glob }));
    }
    rules
}
