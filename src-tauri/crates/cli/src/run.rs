//! `belay run`: one turn.

use std::io::IsTerminal;

use belay_engine::{Answer, Chat, Engine, Error, ErrorCode, Event, Events, Finish, Result};
use belay_protocol::interrupt;

use crate::args::Run;
use crate::print::{line, remark};
use crate::printer::Printer;
use crate::{FAILED, ask, piped, progress, shown, worktrees};

const AT_A_LIMIT: u8 = 3;
pub const INTERRUPTED: u8 = 130;

pub async fn run(engine: &Engine, args: Run) -> Result<u8> {
    let text = message(engine, &args).await?;
    let mut interrupt = Box::pin(interrupt().map_err(Error::internal)?);
    let events = engine.subscribe();
    let chat = if args.resume || args.chat.is_some() {
        let chat = args.place.chat(engine, args.chat.as_deref()).await?;
        let mut request = args.request(text);
        if let Some(own) = chat.summary()?.and_then(|summary| summary.model) {
            request.model = args.model_instead_of(own, engine.state_for(None).await?.model)?;
            request.keeps_own_model = true;
        }
        chat.send(request).await?;
        chat
    } else {
        let workspace = args.place.open(engine).await?;
        let chat = tokio::select! {
            biased;
            chat = workspace.start_chat(args.request(text)) => chat?,
            // A worktree and its set-up can take minutes.
            () = &mut interrupt, if args.worktree => return Ok(INTERRUPTED),
        };
        worktrees::announce(&workspace, &chat)?;
        chat
    };
    tokio::spawn(progress::tell_of_first_look(chat.clone()));
    let stoppable = chat.clone();
    tokio::spawn(async move {
        interrupt.await;
        stoppable.stop();
    });
    Ok(match follow(engine, &chat, events, args.json).await? {
        Finish::Done => 0,
        Finish::StepLimit | Finish::CostLimit | Finish::Loop => AT_A_LIMIT,
        Finish::Stopped => INTERRUPTED,
        _ => FAILED,
    })
}

async fn message(engine: &Engine, args: &Run) -> Result<String> {
    let prompt = args.prompt.clone().unwrap_or_default();
    let input = piped::read(args.wait_for_input || args.prompt.is_none()).await?;
    let mut text = match input.trim_end() {
        "" => prompt,
        input if prompt.trim().is_empty() => input.into(),
        input => format!("{prompt}\n\n<piped_input>\n{input}\n</piped_input>"),
    };
    if let Some(subfolder) = args.place.subfolder(engine) {
        remark(format_args!("The workspace is {}.", shown(&args.place.open(engine).await?)));
        // After a command, the words would be taken for its arguments.
        if !text.trim().is_empty() && !text.trim_start().starts_with('/') {
            text += &format!("\n\n(Asked from the folder {}.)", subfolder.display());
        }
    }
    Ok(text)
}

async fn follow(engine: &Engine, chat: &Chat, mut events: Events, json: bool) -> Result<Finish> {
    let prompts = std::io::stdin().is_terminal().then(|| ask::start(engine.clone()));
    let mut printer = Printer::default();
    // What comes before `chat` closes a turn that an earlier process left open.
    let mut started = false;
    while let Some(batch) = events.next_batch().await {
        batch.iter().for_each(|envelope| printer.count(&envelope.event));
        // A sub-task's approvals come as this chat's; the rest of it is another chat.
        let own = batch.into_iter().filter(|envelope| envelope.chat_id.as_deref() == Some(chat.id()));
        for event in own.map(|envelope| envelope.event) {
            started |= matches!(event, Event::Chat { .. });
            if !started {
                continue;
            }
            let heard = if json { line(serde_json::json!(event)) } else { printer.print(&event) };
            if !heard {
                chat.stop();
            }
            match (event, &prompts) {
                (Event::Finished { reason, .. }, _) => return Ok(reason),
                (Event::Approval { approval, .. }, Some(prompts)) => drop(prompts.send(*approval)),
                // It fails only if the turn was stopped meanwhile.
                (Event::Approval { approval, .. }, None) => drop(engine.answer(&approval.id, Answer::unattended())),
                _ => {}
            }
        }
    }
    Err(Error::new(ErrorCode::LimitReached, "The output was not read for too long. Go on with --continue."))
}
