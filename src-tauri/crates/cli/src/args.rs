use std::path::PathBuf;

use belay_engine::{Error, ErrorCode, Mode, ModelChoice, Options, Request, Result, Rule};
use clap::{Parser, Subcommand, value_parser};

/// A coding agent that never loses or garbles your work.
#[derive(Parser)]
#[command(name = "belay", version)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Ask for a change, and follow the turn to its end
    Run(Box<Run>),
    /// List the workspace's chats, newest first
    Chats {
        #[command(flatten)]
        place: Place,
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// List the files that a chat has changed
    Changes {
        #[command(flatten)]
        chat: WhichChat,
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Print a chat's changes as a patch that `git apply` takes
    Diff {
        #[command(flatten)]
        chat: WhichChat,
        /// Only this turn, counted from 1
        #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
        turn: Option<u32>,
    },
    /// Put the files back as they were before a turn, keeping your own edits
    Undo {
        #[command(flatten)]
        chat: WhichChat,
        /// Undo this turn and all after it, counted from 1 [default: the last]
        #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
        turn: Option<u32>,
        /// Take back the chat's last merge, even if turns came after it
        #[arg(long, conflicts_with = "turn")]
        merge: bool,
        /// Take back those turns' commits too, if nothing was pushed or built on them
        #[arg(long)]
        commits: bool,
        #[command(flatten)]
        chosen: Chosen,
    },
    /// Take back the last undo
    Redo {
        #[command(flatten)]
        chat: WhichChat,
        #[command(flatten)]
        chosen: Chosen,
    },
    /// Bring a worktree's changes over, around your own; `belay undo` takes that back
    Merge {
        #[command(flatten)]
        chat: WhichChat,
        #[command(flatten)]
        chosen: MergeChoices,
    },
    /// Remove a worktree; its work stays in the history, and its commits in git
    Discard(Discard),
    /// List the workspace's worktrees, with the space that each takes
    Worktrees {
        #[command(flatten)]
        place: Place,
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// List the versions of a file that Belay holds, newest first
    History {
        #[command(flatten)]
        place: Place,
        /// A file, also a deleted one, or a folder
        #[arg(default_value = ".")]
        path: String,
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Put back a version of a file; what it holds now is kept as one too
    Restore {
        #[command(flatten)]
        place: Place,
        path: String,
        /// As `belay history` shows it
        #[arg(long, value_name = "V")]
        version: String,
    },
    /// Say what the settings' undoBudgetMb would drop from the history
    Budget {
        /// Let it be dropped
        #[arg(long)]
        accept: bool,
    },
    /// Take over the chats and history of a folder that was moved here
    Relink {
        #[command(flatten)]
        place: Place,
        /// Where the folder was
        old_path: PathBuf,
    },
    /// List the files that configure agents here, and what Belay makes of each
    Found {
        #[command(flatten)]
        place: Place,
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Be an editor's agent, over the Agent Client Protocol on standard input and output
    Acp,
    /// Say what works on this machine, and how to mend the rest
    Doctor {
        #[command(flatten)]
        place: Place,
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// What the window starts on another machine, to work in a folder there
    #[command(hide = true)]
    Remote {
        /// Print the version that the window must have too
        #[arg(long)]
        check: bool,
        /// Be the process that outlives each connection
        #[arg(long)]
        daemon: bool,
    },
    /// Answer the window's requests as JSON-RPC, one message a line on standard input and output
    Serve,
}

#[derive(clap::Args)]
pub struct WhichChat {
    #[command(flatten)]
    pub place: Place,
    /// The chat [default: the workspace's latest]
    #[arg(long, value_name = "ID")]
    pub chat: Option<String>,
}

#[derive(clap::Args)]
pub struct Chosen {
    /// Only these files or folders
    #[arg(value_name = "PATH")]
    pub only: Vec<String>,
    /// Show what would be done, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Leave this path as it is
    #[arg(long, value_name = "PATH")]
    pub leave: Vec<String>,
    /// Take this path too, though its change may be yours or it may be a last copy
    #[arg(long, value_name = "PATH")]
    pub include: Vec<String>,
    /// Replace this path in spite of a conflict; a copy is kept
    #[arg(long, value_name = "PATH")]
    pub overwrite: Vec<String>,
}

#[derive(clap::Args)]
pub struct MergeChoices {
    /// Only these files or folders
    #[arg(value_name = "PATH")]
    pub only: Vec<String>,
    /// Show what would be done, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Keep your version of this path
    #[arg(long, value_name = "PATH")]
    pub leave: Vec<String>,
    /// Take the worktree's version of this path in spite of a conflict; a copy is kept
    #[arg(long, value_name = "PATH")]
    pub overwrite: Vec<String>,
    /// Mark the conflicts in the worktree, for the agent to settle
    #[arg(long, conflicts_with = "dry_run")]
    pub settle: bool,
}

#[derive(clap::Args)]
pub struct Discard {
    #[command(flatten)]
    pub chat: WhichChat,
    /// The worktree, as `belay worktrees` names it
    #[arg(long, value_name = "NAME", conflicts_with = "chat")]
    pub worktree: Option<String>,
    /// First commit all that is in it to its branch
    #[arg(long)]
    pub as_branch: bool,
}

#[derive(clap::Args)]
pub struct Place {
    /// The workspace [default: the nearest folder that has chats or is a repository's root]
    #[arg(long, value_name = "DIR")]
    pub workspace: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Run {
    #[command(flatten)]
    pub place: Place,
    /// A provider's id, or a name under `providers` in the settings [env: BELAY_PROVIDER]
    #[arg(long, value_name = "P")]
    provider: Option<String>,
    /// Replaces the provider's own address [env: BELAY_BASE_URL]
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Any model id [env: BELAY_MODEL]
    #[arg(long, value_name = "M")]
    model: Option<String>,
    /// The reasoning effort: none, minimal, low, medium, high, xhigh or max
    #[arg(long, value_name = "E")]
    effort: Option<String>,
    /// plan, ask, edit, auto or full [default: ask, or `defaultMode`]
    #[arg(long)]
    mode: Option<Mode>,
    /// Run commands that start with these words unasked
    #[arg(long, value_name = "PREFIX")]
    allow: Vec<String>,
    /// Let commands and the web tools reach this host unasked, as in `*.example.com`
    #[arg(long, value_name = "HOST")]
    allow_host: Vec<String>,
    /// Let the workspace's own hooks, servers and allow rules apply
    #[arg(long)]
    trust: bool,
    /// Go on with the workspace's latest chat
    #[arg(long = "continue", conflicts_with = "chat")]
    pub resume: bool,
    /// Go on with this chat
    #[arg(long, value_name = "ID")]
    pub chat: Option<String>,
    /// Work in a copy of the workspace, until `belay merge` brings the changes over
    #[arg(long, conflicts_with_all = ["resume", "chat"])]
    pub worktree: bool,
    /// Stop after this many model replies [default: 200, or `maxSteps`]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_steps: Option<u32>,
    /// Further attempts after a failed model request [default: 5, or `retries`]
    #[arg(long, value_name = "N")]
    retries: Option<u32>,
    /// The model's context size, if Belay has it wrong
    #[arg(long, value_name = "TOKENS", value_parser = value_parser!(u64).range(1..))]
    context_window: Option<u64>,
    /// Print the window's events, one JSON object a line
    #[arg(long)]
    pub json: bool,
    /// Wait for the end of piped input, however long it is silent
    #[arg(long)]
    pub wait_for_input: bool,
    /// Piped input is added to it
    pub prompt: Option<String>,
}

impl Command {
    pub fn wants_json(&self) -> bool {
        match self {
            Self::Run(run) => run.json,
            Self::Chats { json, .. }
            | Self::Changes { json, .. }
            | Self::History { json, .. }
            | Self::Worktrees { json, .. }
            | Self::Doctor { json, .. }
            | Self::Found { json, .. } => *json,
            Self::Undo { .. }
            | Self::Diff { .. }
            | Self::Redo { .. }
            | Self::Merge { .. }
            | Self::Discard(_)
            | Self::Restore { .. }
            | Self::Relink { .. }
            | Self::Budget { .. }
            | Self::Acp
            | Self::Remote { .. }
            | Self::Serve => false,
        }
    }
}

impl Run {
    pub fn options(&self) -> Options {
        let mut options = Options::from_env();
        if let Some(provider) = self.provider.clone() {
            options.set_provider(provider);
        }
        options.model = self.model.clone().or(options.model);
        options.base_url = self.base_url.clone().or(options.base_url);
        options.context_window = self.context_window;
        options.trust = self.trust;
        options
    }

    /// What the flags make of a chat's `own` model. `chosen` is what they make of the settings.
    pub fn model_instead_of(&self, mut own: ModelChoice, chosen: Option<ModelChoice>) -> Result<Option<ModelChoice>> {
        if self.provider.is_some() {
            let message = "Pass --model too, since this chat has a model of its own.";
            return chosen.map(Some).ok_or_else(|| Error::new(ErrorCode::InvalidArguments, message));
        }
        let names_a_server = self.base_url.is_some() || self.context_window.is_some();
        if names_a_server && chosen.is_none_or(|chosen| chosen.account != own.account) {
            let message =
                format!("This chat has its own model, on `{}`. Pass --provider and --model too.", own.account);
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        own.model = self.model.clone().unwrap_or(own.model);
        Ok(Some(own))
    }

    pub fn request(&self, text: String) -> Request {
        let mut request = Request::new(text);
        request.effort.clone_from(&self.effort);
        request.mode = self.mode;
        request.allow = self.allow.iter().cloned().map(Rule::Prefix).collect();
        request.allow.extend(self.allow_host.iter().cloned().map(|host| Rule::Host { host }));
        request.max_steps = self.max_steps;
        request.worktree = self.worktree;
        request.retries = self.retries;
        (request.leaves_queue, request.outlasts_jobs) = (true, true);
        request
    }
}
