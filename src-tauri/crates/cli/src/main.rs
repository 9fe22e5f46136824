//! `belay`: the same engine as the window's, for terminals and scripts.

mod acp;
mod args;
mod ask;
mod doctor;
mod found;
mod history;
mod incoming;
mod piped;
mod place;
mod print;
mod printer;
mod progress;
mod remote;
mod run;
mod undo;
mod worktrees;

use std::process::ExitCode;

use belay_engine::{Engine, Error, ErrorCode, Options, Result, Workspace};
use clap::Parser;

use crate::args::{Args, Command};
use crate::place::without_dots;
use crate::print::{in_one_line, line, lost_output, remark, time};

const FAILED: u8 = 1;
const WRONG_USAGE: u8 = 2;
const NAMED_FOLDERS: usize = 5;

fn main() -> ExitCode {
    let args = Args::parse();
    let json = args.command.wants_json();
    let outcome = tokio::runtime::Runtime::new().map_err(Error::internal).and_then(|runtime| {
        let outcome = runtime.block_on(dispatch(args.command));
        // A prompt that was never answered still waits for its line.
        runtime.shutdown_background();
        outcome
    });
    let outcome =
        outcome.and_then(|code| lost_output().map_or(Ok(code), |error| Err(Error::io("Standard output", error))));
    ExitCode::from(outcome.unwrap_or_else(|error| {
        if json {
            line(serde_json::json!({ "type": "error", "code": error.code, "message": error.message }));
        }
        let flags = if error.code == ErrorCode::NoModel { " Or pass --provider and --model." } else { "" };
        remark(format_args!("belay: {}{flags}", error.message));
        match error.code {
            ErrorCode::NoModel | ErrorCode::InvalidArguments => WRONG_USAGE,
            ErrorCode::Cancelled => run::INTERRUPTED,
            _ => FAILED,
        }
    }))
}

async fn dispatch(command: Command) -> Result<u8> {
    // It must not open the home, which may be of another version.
    if let Command::Remote { check: true, .. } = command {
        line(belay_remote::version());
        return Ok(0);
    }
    let options = if let Command::Run(run) = &command { run.options() } else { Options::from_env() };
    let engine = Engine::open(options)?;
    if let Err(error) = engine.start_logging() {
        remark(format_args!("belay: {error}"));
    }
    let outcome = match command {
        Command::Run(args) => run::run(&engine, *args).await,
        Command::Chats { place, json } => list_chats(&engine, &place.open(&engine).await?, json),
        Command::Changes { chat, json } => undo::changes(&chat.open(&engine).await?, json).await,
        Command::Undo { chat, turn, merge, commits, chosen } => {
            let (found, span) = chat.to_undo(&engine, turn, merge).await?;
            undo::undo(&found, span, commits, &chat.place.paths(&engine, chosen)).await
        }
        Command::Merge { chat, mut chosen } => {
            chat.place.start_here(&engine, [&mut chosen.only, &mut chosen.leave, &mut chosen.overwrite]);
            worktrees::merge(&chat.in_a_worktree(&engine).await?, &chosen).await
        }
        Command::Discard(args) => worktrees::discard(&engine, args).await,
        Command::Worktrees { place, json } => worktrees::list(&place.open(&engine).await?, json).await,
        Command::Redo { chat, chosen } => {
            undo::redo(&chat.to_redo(&engine).await?, &chat.place.paths(&engine, chosen)).await
        }
        Command::Diff { chat, turn } => undo::patch(&chat.open(&engine).await?, turn).await,
        Command::History { place, path, json } => {
            history::list(&engine, &place.open(&engine).await?, &place.path(&engine, &path), json).await
        }
        Command::Restore { place, path, version } => {
            history::restore(&place.open(&engine).await?, &place.path(&engine, &path), &version).await
        }
        Command::Found { place, json } => found::list(&place.open(&engine).await?, json),
        Command::Acp => acp::serve(&engine).await,
        Command::Remote { daemon, .. } => remote::run(&engine, daemon).await.map(|()| 0),
        Command::Doctor { place, json } => doctor::run(&engine, &place, json).await,
        Command::Serve => serve(&engine).await,
        Command::Budget { accept } => history::budget(&engine, accept).await,
        Command::Relink { place, old_path } => {
            let old_path = std::path::absolute(&old_path).map_err(|error| Error::io(old_path.display(), &error))?;
            let workspace = engine.workspace(place.workspace.unwrap_or(".".into())).await?;
            workspace.relink(without_dots(&old_path)).await.map(|()| 0)
        }
    };
    engine.shut_down().await;
    outcome
}

async fn serve(engine: &Engine) -> Result<u8> {
    let interrupt = belay_protocol::interrupt().map_err(Error::internal)?;
    let input = tokio::io::BufReader::new(tokio::io::stdin());
    tokio::select! {
        served = belay_protocol::serve(engine, input, tokio::io::stdout()) => served.map(|()| 0),
        () = interrupt => Ok(run::INTERRUPTED),
    }
}

fn list_chats(engine: &Engine, workspace: &Workspace, json: bool) -> Result<u8> {
    let chats = workspace.chats()?;
    if chats.is_empty() && !json {
        remark(format_args!("No chats in {} yet.{}", shown(workspace), moved_folders(engine)));
    }
    for chat in chats {
        if json {
            line(serde_json::json!(chat));
        } else {
            line(format_args!("{}  {}  {}", chat.id, time(chat.updated_at, "%F %R"), in_one_line(&chat.title)));
        }
    }
    Ok(0)
}

fn shown(workspace: &Workspace) -> String {
    in_one_line(&workspace.path().to_string_lossy())
}

/// Chats are kept by their folder's path, so a folder that was moved has none.
fn moved_folders(engine: &Engine) -> String {
    let missing = engine.missing_workspaces().unwrap_or_default();
    let paths: Vec<_> = missing.iter().take(NAMED_FOLDERS).map(|folder| in_one_line(&folder.path)).collect();
    if paths.is_empty() {
        return String::new();
    }
    format!(
        "\nThere are chats of folders that were moved or removed: {}. If this is one, `belay relink OLD_PATH` brings its chats and history here.",
        paths.join(", ")
    )
}
