use belay_base::text::clip;
use belay_llm::Part;
use belay_shell::{Access, Ending};
use belay_workspace::FileDiff;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const SHOWN_BYTES: usize = 20_000;

/// A tool's result as the window shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum Display {
    #[non_exhaustive]
    Read {
        files: Vec<FileRead>,
    },
    #[non_exhaustive]
    Listed {
        entries: usize,
    },
    #[non_exhaustive]
    Searched {
        matches: usize,
        files: usize,
    },
    #[non_exhaustive]
    Definitions {
        definitions: usize,
        files: usize,
    },
    #[non_exhaustive]
    Edited {
        diffs: Vec<FileDiff>,
    },
    Command(CommandRun),
    #[non_exhaustive]
    Todos {
        todos: Vec<Todo>,
    },
    #[non_exhaustive]
    Answered {
        question: String,
        /// None if the user passed over the question, or nobody was there.
        answer: Option<String>,
    },
    /// The final result of a turn, in Markdown.
    #[non_exhaustive]
    Completed {
        result: String,
    },
    /// A sub-task, whose own transcript is the chat `chatId`.
    #[non_exhaustive]
    Task {
        chat_id: String,
        report: String,
        cost_usd: Option<f64>,
        #[serde(default)]
        input_tokens: u64,
        #[serde(default)]
        cached_tokens: u64,
        #[serde(default)]
        output_tokens: u64,
    },
    /// The start of an outside tool's answer, and its images as `data:` URLs.
    #[non_exhaustive]
    Outside {
        text: String,
        images: Vec<String>,
    },
    /// A page that was fetched, or that the browser shows.
    #[non_exhaustive]
    Page {
        url: String,
        title: Option<String>,
        /// As a `data:` URL.
        screenshot: Option<String>,
        console_errors: Vec<String>,
    },
    #[non_exhaustive]
    Found {
        hits: Vec<WebHit>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct WebHit {
    pub title: String,
    pub url: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct FileRead {
    pub path: String,
    /// The first and last line shown, if that was not the whole file.
    pub lines: Option<(u64, u64)>,
    /// What the file is, unless it is UTF-8 text: `GBK`, `PDF`, `PNG 640×480`.
    pub format: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CommandRun {
    pub command: String,
    /// The end of the output, with its colours.
    pub output: String,
    pub ending: Ending,
    /// The job that the command became, or that holds what it left running.
    pub job_id: Option<String>,
    /// Ids are used again after a restart, so this tells the job from a later one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub job_started_at: Option<u64>,
    pub access: Access,
    /// The level that would probably have worked, if the failure looks like the sandbox's doing.
    pub more_access: Option<Access>,
    /// It ran as a rehearsal, whose changes the user applied.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub rehearsed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[non_exhaustive]
pub struct Todo {
    #[serde(alias = "text", alias = "description", alias = "step")]
    pub content: String,
    #[serde(default)]
    pub status: TodoStatus,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TodoStatus {
    #[default]
    Pending,
    InProgress,
    #[serde(alias = "done")]
    Completed,
}

impl Display {
    pub(crate) fn outside(content: &[Part]) -> Self {
        let text = clip(&text_in(content), SHOWN_BYTES).into();
        Self::Outside { text, images: content.iter().filter_map(data_url).collect() }
    }
}

pub fn text_in(content: &[Part]) -> String {
    let texts = content.iter().filter_map(|part| if let Part::Text { text } = part { Some(&**text) } else { None });
    texts.collect::<Vec<_>>().join("\n")
}

/// None unless it is an image.
pub fn data_url(part: &Part) -> Option<String> {
    if let Part::Image { media_type, data } = part { Some(format!("data:{media_type};base64,{data}")) } else { None }
}

// These are no methods, since `Display` is part of the engine's public surface.
pub fn page_display(
    url: String,
    title: Option<String>,
    screenshot: Option<String>,
    console_errors: Vec<String>,
) -> Display {
    Display::Page { url, title, screenshot, console_errors }
}

pub fn task_display(chat_id: String, report: String, cost_usd: Option<f64>, tokens: [u64; 3]) -> Display {
    let [input_tokens, cached_tokens, output_tokens] = tokens;
    Display::Task { chat_id, report, cost_usd, input_tokens, cached_tokens, output_tokens }
}

pub fn stopped_command(command: String, output: String, access: Access) -> Display {
    Display::Command(CommandRun {
        command,
        output,
        ending: Ending::Stopped,
        job_id: None,
        job_started_at: None,
        access,
        more_access: None,
        rehearsed: false,
    })
}

pub fn found_display(hits: Vec<WebHit>) -> Display {
    Display::Found { hits }
}

pub fn web_hit(title: String, url: String) -> WebHit {
    WebHit { title, url }
}

// For the tools that live in the agent's crate.
#[doc(hidden)]
impl Display {
    pub fn todos(todos: Vec<Todo>) -> Self {
        Self::Todos { todos }
    }

    pub fn answered(question: String, answer: Option<String>) -> Self {
        Self::Answered { question, answer }
    }

    pub fn completed(result: String) -> Self {
        Self::Completed { result }
    }

    pub fn task(chat_id: String, report: String, cost_usd: Option<f64>) -> Self {
        task_display(chat_id, report, cost_usd, [0; 3])
    }
}
