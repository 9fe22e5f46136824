//! The `/` commands that the editor offers. It sends them as the text of a prompt.

use agent_client_protocol_schema::v1::{AvailableCommand, AvailableCommandInput, UnstructuredCommandInput};
use belay_engine::{McpPrompt, SlashCommand};

pub(crate) fn commands(users_own: Vec<SlashCommand>, prompts: Vec<McpPrompt>) -> Vec<AvailableCommand> {
    let mut all = vec![
        command("init", "Write an AGENTS.md for this project", None),
        command("compact", "Summarise the chat so far", Some("what to keep")),
        command("review", "Review changes, and change nothing", Some("chat, turn, uncommitted or branch")),
    ];
    for own in users_own {
        all.retain(|built_in| built_in.name != own.name);
        all.push(command(&own.name, &own.description, own.argument_hint.as_deref()));
    }
    for prompt in prompts {
        let arguments: Vec<_> = prompt.arguments.iter().map(|argument| argument.name.as_str()).collect();
        let hint = Some(arguments.join(" ")).filter(|hint| !hint.is_empty());
        let description = prompt.description.as_deref().unwrap_or(&prompt.name);
        all.push(command(prompt.command.trim_start_matches('/'), description, hint.as_deref()));
    }
    all
}

fn command(name: &str, description: &str, hint: Option<&str>) -> AvailableCommand {
    let input = hint.map(|hint| AvailableCommandInput::Unstructured(UnstructuredCommandInput::new(hint)));
    AvailableCommand::new(name, description).input(input)
}
