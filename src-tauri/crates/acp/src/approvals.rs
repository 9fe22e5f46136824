//! An approval as a request for permission, and the answer that each option stands for.

use agent_client_protocol_schema::v1::{
    PermissionOption, PermissionOptionKind, ToolCallContent, ToolCallLocation, ToolCallUpdateFields, ToolKind,
};
use belay_engine::{Answer, Approval, CommandApproval, Scope, Subject};
use serde_json::Value;

use crate::calls::{fenced, in_one_line};
use crate::diffs::edit_fields;
use crate::folder::Folder;

/// The protocol's options take no typed text.
const IN_OWN_WORDS: &str = "End your turn, and I will answer in my next message.";

/// All that the user needs to decide, whatever the client shows of the call itself.
pub(crate) fn describe(approval: &Approval, folder: &Folder) -> ToolCallUpdateFields {
    let tool = &approval.tool;
    let shown = |kind: ToolKind, title: String, content: Vec<ToolCallContent>| {
        ToolCallUpdateFields::new().kind(kind).title(in_one_line(&title)).content(content)
    };
    let mut fields = match &approval.subject {
        Subject::Edit { diffs, .. } => edit_fields(diffs, folder),
        Subject::Command(command) => {
            // A client may show no more than the title, so that has the whole command.
            let title = format!("Run {}", command.command);
            ToolCallUpdateFields::new().kind(ToolKind::Execute).title(title).content(command_facts(command))
        }
        // These ask because they are secret or outside, so a client must not wave them through as plain reads.
        Subject::Read { paths, .. } => {
            let locations: Vec<_> = paths.iter().map(|path| ToolCallLocation::new(folder.for_client(path))).collect();
            let content = vec![fenced(&paths.join("\n")).into()];
            shown(ToolKind::Other, format!("Let the model see {}", paths.join(", ")), content).locations(locations)
        }
        Subject::Question { question, .. } => shown(ToolKind::Other, format!("Ask: {question}"), vec![question.into()]),
        Subject::Web { url, command: Some(command), .. } => {
            let content = vec!["This command waits for it:".into(), fenced(command).into()];
            shown(ToolKind::Fetch, format!("Let this chat's commands reach {url}"), content)
        }
        Subject::Web { host, url, arguments, .. } => {
            shown(ToolKind::Fetch, format!("Let {tool} reach {host}"), vec![fenced(url).into(), as_json(arguments)])
        }
        Subject::Call { arguments, .. } => shown(ToolKind::Other, tool.clone(), vec![as_json(arguments)]),
        _ => shown(ToolKind::Other, tool.clone(), Vec::new()),
    };
    let content = fields.content.get_or_insert_default();
    if let Some(task) = &approval.task {
        content.push(format!("A sub-task asks: {}", in_one_line(task)).into());
    }
    if !approval.reason.is_empty() {
        content.push(approval.reason.clone().into());
    }
    fields
}

/// Whether a call with these arguments is about the same thing as the approval.
pub(crate) fn is_about(subject: &Subject, arguments: &Value, folder: &Folder) -> bool {
    let is_named = |path: &str| {
        let is_its_path =
            arguments["path"].as_str().is_some_and(|own| folder.for_client(own) == folder.for_client(path));
        let patch = arguments["patch"].as_str().unwrap_or_default();
        is_its_path || patch.lines().any(|line| line.starts_with("*** ") && line.ends_with(&format!(": {path}")))
    };
    match subject {
        Subject::Edit { diffs, .. } => diffs.iter().any(|diff| is_named(&diff.path)),
        Subject::Read { paths, .. } => paths.iter().any(|path| is_named(path)),
        Subject::Command(command) => arguments["command"] == command.command,
        Subject::Question { question, .. } => arguments["question"] == *question,
        Subject::Web { arguments: asked, .. } | Subject::Call { arguments: asked, .. } => asked == arguments,
        _ => false,
    }
}

/// No option changes the user's settings.
pub(crate) fn options(approval: &Approval) -> Vec<(PermissionOption, Answer)> {
    let option = |id: &str, name: &str, kind| PermissionOption::new(id.to_owned(), name, kind);
    let mut all = Vec::new();
    if let Subject::Question { options, .. } = &approval.subject {
        // It comes first, so that a client which allows everything unseen makes no choice in the user's name.
        if approval.tool == "ask_followup_question" {
            let later = option("later", "Answer in my next message", PermissionOptionKind::AllowOnce);
            all.push((later, Answer::reply(IN_OWN_WORDS)));
        }
        for (at, words) in options.iter().enumerate() {
            all.push((option(&format!("answer-{at}"), words, PermissionOptionKind::AllowOnce), Answer::reply(words)));
        }
        all.push((option("deny", "No answer", PermissionOptionKind::RejectOnce), Answer::deny(None)));
        return all;
    }
    all.push((option("allow", "Allow", PermissionOptionKind::AllowOnce), Answer::allow()));
    if !approval.proposed_rules.is_empty() {
        let rules: Vec<_> = approval.proposed_rules.iter().map(ToString::to_string).collect();
        let name = format!("Always allow in this chat: {}", rules.join(", "));
        let mut answer = Answer::allow();
        answer.remember = Some(Scope::Chat);
        all.push((option("allow-in-chat", &name, PermissionOptionKind::AllowAlways), answer));
    }
    all.push((option("deny", "Deny", PermissionOptionKind::RejectOnce), Answer::deny(None)));
    all
}

fn command_facts(command: &CommandApproval) -> Vec<ToolCallContent> {
    let mut facts =
        vec![fenced(&command.command), format!("It runs in {}, with {} access.", command.cwd, command.access)];
    if !command.not_covered.is_empty() {
        facts.push(format!("Changes can't be undone in: {}", command.not_covered.join(", ")));
    }
    for uncovered in &command.at_risk {
        facts.push(format!("No copy can be kept of {}.", uncovered.path));
    }
    facts.into_iter().map(Into::into).collect()
}

fn as_json(arguments: &Value) -> ToolCallContent {
    fenced(&format!("{arguments:#}")).into()
}
