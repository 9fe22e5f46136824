//! A server's process, from its start to its end.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use belay_base::{Error, ErrorCode, Result};
use belay_shell::Pipes;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncReadExt, BufReader};
use tokio::sync::mpsc;
use tokio::time::timeout;

use crate::greeting::greeting;
use crate::rpc::{read_message, write_all};
use crate::server::Server;
use crate::session::Session;

const GREETING_LIMIT: Duration = Duration::from_secs(60);
const LAST_WORDS_BYTES: usize = 400;
const LAST_WORDS_WAIT: Duration = Duration::from_millis(200);

/// Returns when the session is stopped or has been idle for long. Gives the cause if the server failed first.
pub(crate) async fn run(
    server: &Server,
    session: &Arc<Session>,
    sent: mpsc::UnboundedReceiver<Value>,
) -> Option<String> {
    let (config, files) = (&server.config, session.files.clone());
    // There is no network, and the workspace can't be written.
    let temp = if cfg!(windows) { std::env::temp_dir() } else { "/tmp".into() };
    let target = temp.join("rust-analyzer").display().to_string();
    let variables = [("CARGO_NET_OFFLINE", "true"), ("CARGO_TARGET_DIR", target.as_str()), ("GOPROXY", "off")];
    let variables = BTreeMap::from(variables.map(|(name, value)| (name.into(), value.into())));
    let spawn = async {
        session.take_first_look().await?;
        server.shell.spawn_read_only(&config.command, &config.args, &variables, files).await
    };
    let (child, Pipes { input, output, errors }) = match session.stop.run_until_cancelled(spawn).await? {
        Ok(started) => started,
        Err(error) => return Some(error.message),
    };
    let last_words = Mutex::new(Vec::new());
    let mut attend = std::pin::pin!(async {
        tokio::join!(write_all(input, sent), keep_the_last(errors, &last_words));
        std::future::pending::<()>().await;
    });
    let cause = tokio::select! {
        () = session.stop.cancelled() => None,
        () = session.until_idle() => None,
        () = &mut attend => None,
        cause = listen(session, output) => Some(cause),
        Err(error) = greet(session) => Some(error.message),
    };
    if cause.is_some() {
        let _ = timeout(LAST_WORDS_WAIT, attend).await;
    }
    child.stop().await;
    let said = String::from_utf8_lossy(&last_words.lock()).into_owned();
    cause.map(|cause| format!("{cause} {said}").trim().into())
}

async fn greet(session: &Session) -> Result<()> {
    let asked = session.connection.request("initialize", greeting(session.files.root()));
    let silent = |_| Error::new(ErrorCode::Timeout, "It did not answer within a minute.");
    let answer = timeout(GREETING_LIMIT, asked).await.map_err(silent)??;
    session.connection.notify("initialized", json!({}));
    session.heard.send_modify(|heard| {
        if answer["serverInfo"]["name"] == "rust-analyzer" {
            heard.is_quiescent.get_or_insert(false);
        }
        heard.capabilities = Some(answer["capabilities"].clone());
    });
    Ok(())
}

/// Gives the reason why no more can be heard.
async fn listen(session: &Session, output: impl AsyncRead + Unpin) -> String {
    let mut output = BufReader::new(output);
    loop {
        let message = match read_message(&mut output).await {
            Ok(Some(message)) => message,
            Ok(None) => return "It ended.".into(),
            Err(error) => return format!("What it sent can't be read: {error}."),
        };
        if message["method"].is_null() {
            session.connection.take_answer(message);
            continue;
        }
        session.heard.send_modify(|heard| {
            if let Some(answer) = heard.take(message, session.files.root()) {
                session.connection.send(answer);
            }
        });
    }
}

async fn keep_the_last(mut errors: impl AsyncRead + Unpin, kept: &Mutex<Vec<u8>>) {
    let mut piece = [0; 4_096];
    while let Ok(read @ 1..) = errors.read(&mut piece).await {
        let mut kept = kept.lock();
        kept.extend(&piece[..read]);
        let excess = kept.len().saturating_sub(LAST_WORDS_BYTES);
        kept.drain(..excess);
    }
}
