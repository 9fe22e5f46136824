//! `belay`: the same engine as the window's, for terminals and scripts.

mod args;
mod ask;
mod print;
mod run;
mod undo;

use std::process::ExitCode;

use belay_engine::{Chat, Engine, Error, ErrorCode, Options, Result, Workspace};
use clap::Parser;

use crate::args::{Args, Command, Place, WhichChat};
use crate::print::{line, visible};

const FAILED: u8 = 1;
const WRONG_USAGE: u8 = 2;

fn main() -> ExitCode {
    let args = Args::parse();
    let json = args.command.wants_json();
    let outcome = tokio::runtime::Runtime::new().map_err(Error::internal).and_then(|runtime| {
        let outcome = runtime.block_on(dispatch(args.command));
        // A prompt that was never answered still waits for its line.
        runtime.shutdown_background();
        outcome
    });
    ExitCode::from(outcome.unwrap_or_else(|error| {
        if json {
            line(serde_json::json!({ "type": "error", "code": error.code, "message": error.message }));
        }
        eprintln!("belay: {}", visible(&error.message));
        if matches!(error.code, ErrorCode::NoModel | ErrorCode::InvalidArguments) { WRONG_USAGE } else { FAILED }
    }))
}

async fn dispatch(command: Command) -> Result<u8> {
    let options = if let Command::Run(run) = &command { run.options() } else { Options::from_env() };
    let engine = Engine::open(options)?;
    if let Err(error) = engine.start_logging() {
        eprintln!("belay: {error}");
    }
    let outcome = match command {
        Command::Run(args) => run::run(&engine, *args).await,
        Command::Chats { place, json } => list_chats(&place.open(&engine).await?, json),
        Command::Changes { chat, json } => undo::changes(&chat.open(&engine).await?, json).await,
        Command::Undo(args) => undo::undo(&args.chat.open(&engine).await?, &args).await,
        Command::Redo { chat, chosen } => undo::redo(&chat.open(&engine).await?, &chosen).await,
    };
    engine.shut_down().await;
    outcome
}

fn list_chats(workspace: &Workspace, json: bool) -> Result<u8> {
    let chats = workspace.chats()?;
    if chats.is_empty() && !json {
        eprintln!("No chats in {} yet.", workspace.path().display());
    }
    for chat in chats {
        if json {
            line(serde_json::json!(chat));
        } else {
            let time = jiff::Timestamp::from_millisecond(chat.updated_at as i64).unwrap_or_default();
            let time = time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%F %R");
            line(format_args!("{}  {time}  {}", chat.id, visible(&chat.title)));
        }
    }
    Ok(0)
}

impl WhichChat {
    async fn open(&self, engine: &Engine) -> Result<Chat> {
        self.place.chat(engine, self.chat.as_deref()).await
    }
}

impl Place {
    async fn open(&self, engine: &Engine) -> Result<Workspace> {
        engine.workspace(self.workspace.as_deref().unwrap_or(".".as_ref())).await
    }

    /// The chat with this id, or else the workspace's latest.
    async fn chat(&self, engine: &Engine, id: Option<&str>) -> Result<Chat> {
        let Some(id) = id else {
            let workspace = self.open(engine).await?;
            let latest = workspace.chats()?.into_iter().next().ok_or_else(|| {
                let message = format!("{} has no chat yet. Start one with `belay run`.", workspace.path().display());
                Error::new(ErrorCode::NotFound, message)
            })?;
            return engine.chat(&latest.id);
        };
        let chat = engine.chat(id)?;
        let own = chat.workspace().await?;
        if own.path() != self.open(engine).await?.path() {
            let message = format!("That chat belongs to {0}. Pass --workspace {0}", own.path().display());
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        Ok(chat)
    }
}
