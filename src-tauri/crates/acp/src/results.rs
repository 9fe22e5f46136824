//! What a call gave, as the protocol shows it.

use agent_client_protocol_schema::v1::{
    ContentBlock, ImageContent, Plan, PlanEntry, PlanEntryPriority, PlanEntryStatus, ToolCallContent, ToolCallLocation,
    ToolCallUpdateFields,
};
use belay_engine::{CommandRun, Display, Ending, Error, FileRead, Refusal, Todo, TodoStatus};

use crate::calls::fenced;
use crate::diffs::edit_fields;
use crate::folder::Folder;

/// The content is always set, so that it replaces what an approval has shown.
pub(crate) fn result_fields(display: Option<&Display>, error: Option<&Error>, folder: &Folder) -> ToolCallUpdateFields {
    let mut fields = match display {
        Some(Display::Edited { diffs, .. }) => edit_fields(diffs, folder),
        Some(Display::Read { files, .. }) => {
            ToolCallUpdateFields::new().locations(files.iter().map(|file| location(file, folder)).collect::<Vec<_>>())
        }
        Some(other) => ToolCallUpdateFields::new().content(content_of(other)),
        None => ToolCallUpdateFields::new(),
    };
    fields.content.get_or_insert_default().extend(error.map(|error| for_the_user(error).into()));
    fields
}

pub(crate) fn plan(todos: &[Todo]) -> Plan {
    let entry = |todo: &Todo| {
        let status = match todo.status {
            TodoStatus::Completed => PlanEntryStatus::Completed,
            TodoStatus::InProgress => PlanEntryStatus::InProgress,
            _ => PlanEntryStatus::Pending,
        };
        PlanEntry::new(&todo.content, PlanEntryPriority::Medium, status)
    };
    Plan::new(todos.iter().map(entry).collect())
}

/// A command's output, without its colours.
pub(crate) fn output(text: &str) -> ToolCallContent {
    fenced(&anstream::adapter::strip_str(text).to_string()).into()
}

/// From a `data:` URL.
pub(crate) fn image(url: &str) -> Option<ContentBlock> {
    let (media_type, data) = url.strip_prefix("data:")?.split_once(";base64,")?;
    Some(ContentBlock::Image(ImageContent::new(data, media_type)))
}

fn content_of(display: &Display) -> Vec<ToolCallContent> {
    let with_images = |text: String, urls: &[String]| {
        let images = urls.iter().filter_map(|url| image(url));
        [text.into()].into_iter().chain(images).map(ToolCallContent::from).collect()
    };
    let text = match display {
        Display::Command(run) => return command(run),
        Display::Outside { text, images, .. } => return with_images(fenced(text), images),
        Display::Page { url, screenshot, .. } => return with_images(url.clone(), screenshot.as_slice()),
        Display::Listed { entries, .. } => format!("Entries: {entries}"),
        Display::Searched { matches, files, .. } => format!("Matches: {matches}, files: {files}"),
        Display::Definitions { definitions, files, .. } => format!("Definitions: {definitions}, files: {files}"),
        Display::Answered { answer, .. } => answer.clone().unwrap_or("No answer.".into()),
        Display::Task { report, .. } => report.clone(),
        Display::Found { hits, .. } => hits.iter().map(|hit| format!("- {}: {}\n", hit.title, hit.url)).collect(),
        _ => return Vec::new(),
    };
    vec![text.into()]
}

fn command(run: &CommandRun) -> Vec<ToolCallContent> {
    let ending = match run.ending {
        Ending::Exited { code } => format!("Exit status {code}."),
        Ending::TimedOut { seconds } => format!("Ended after {seconds} s."),
        Ending::Running => "It goes on as a job.".into(),
        _ => "Stopped.".into(),
    };
    let printed = (!run.output.trim().is_empty()).then(|| output(&run.output));
    printed.into_iter().chain([ending.into()]).collect()
}

fn location(file: &FileRead, folder: &Folder) -> ToolCallLocation {
    let first_line = file.lines.and_then(|(first, _)| u32::try_from(first).ok());
    ToolCallLocation::new(folder.for_client(&file.path)).line(first_line)
}

/// A denial's own sentence is an order to the model.
fn for_the_user(error: &Error) -> String {
    match error.refusal.as_deref() {
        Some(Refusal::ByUser) => "You denied this.".into(),
        _ => error.message.clone(),
    }
}
