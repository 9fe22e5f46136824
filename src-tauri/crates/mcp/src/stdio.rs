//! A server that is a child process. What it prints besides messages goes to its log.

use std::path::{Path, PathBuf};
use std::time::Duration;

use belay_base::text::clip;
use belay_shell::{Child, Pipes};
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::log::Log;
use crate::{Host, ServerConfig};

const PIPE_BYTES: usize = 64 << 10;
/// How long a server gets to exit by itself once its input has closed, and its last output to arrive.
const GRACE: Duration = Duration::from_secs(1);
const QUOTED_BYTES: usize = 300;

pub(crate) struct Process {
    child: Child,
    readers: JoinSet<()>,
    log: Log,
}

impl Process {
    /// Also gives the two ends for messages.
    pub async fn start(
        config: &ServerConfig,
        host: &Host,
        log: &Log,
    ) -> Result<(Self, (DuplexStream, ChildStdin)), String> {
        let program = config.program().ok_or("it has the type `stdio` and no `command`. Correct its entry.")?;
        let cwd = host.root.join(at_home(config.cwd.as_deref().unwrap_or_default()));
        if !cwd.is_dir() {
            return Err(format!("its `cwd`, {}, is not a folder. Correct its entry.", cwd.display()));
        }
        let program = at_home(program).display().to_string();
        let spawned = host.shell.spawn(&program, &config.args, &config.env, &cwd, None).await;
        let (child, Pipes { input, output, errors }) = spawned.map_err(|error| error.message)?;
        let (sifted, messages) = tokio::io::duplex(PIPE_BYTES);
        let mut readers = JoinSet::new();
        readers.spawn(sift(output, sifted, log.clone()));
        readers.spawn(copy_to_log(errors, log.clone()));
        Ok((Self { child, readers, log: log.clone() }, (messages, input)))
    }

    /// For a server that dies while something that it started holds its output open.
    pub async fn exited(&mut self) {
        self.child.exit_code().await;
        sleep(GRACE).await;
    }

    /// Why the connection broke, and what to do.
    pub async fn last_words(&mut self) -> String {
        let code = timeout(GRACE, self.child.exit_code()).await;
        let _ = timeout(GRACE, async { while self.readers.join_next().await.is_some() {} }).await;
        let what = code.map_or("it closed its output".into(), |code| format!("it exited with status {code}"));
        // A stack trace or a version often follows the line that matters.
        let lines = self.log.lines();
        let telling = lines.iter().rev().take(30).find(|line| line.contains("Error: ")).or(lines.last());
        let said = telling.map(|line| format!(", after \"{}\"", clip(line.trim(), QUOTED_BYTES))).unwrap_or_default();
        format!("{what}{said}. Check its log.")
    }

    /// Its input must be closed by now, which is how MCP asks a server to exit.
    pub async fn stop(mut self) {
        let _ = timeout(GRACE, self.child.exit_code()).await;
        self.child.stop().await;
    }
}

fn at_home(path: &str) -> PathBuf {
    let in_home = Path::new(path).strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    in_home.unwrap_or_else(|| path.into())
}

async fn copy_to_log(pipe: impl AsyncRead + Unpin, log: Log) {
    let mut pipe = BufReader::new(pipe);
    while let Some(line) = next_line(&mut pipe, PIPE_BYTES).await {
        log.add(&String::from_utf8_lossy(&line));
    }
}

async fn sift(output: ChildStdout, mut messages: DuplexStream, log: Log) {
    let (mut output, mut in_long_line) = (BufReader::with_capacity(PIPE_BYTES, output), false);
    while let Some(line) = next_line(&mut output, DEFAULT_MAX_LINE_LENGTH).await {
        // rmcp skips a line that is too long, and fails the call that it answers.
        let is_cut = line.len() == DEFAULT_MAX_LINE_LENGTH && !line.ends_with(b"\n");
        let (noise, message) = line.split_at(if in_long_line || is_cut { 0 } else { noise_length(&line) });
        in_long_line = is_cut;
        log.add(&String::from_utf8_lossy(noise));
        // Once nobody listens, the output is still read, so that the server can exit.
        let _ = messages.write_all(message).await;
    }
}

async fn next_line(pipe: &mut BufReader<impl AsyncRead + Unpin>, max_bytes: usize) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    let length = pipe.take(max_bytes as u64).read_until(b'\n', &mut line).await.ok()?;
    (length > 0).then_some(line)
}

/// A print without a line end leaves text before the next message. Only an answer is taken from there: a request
/// after other text is a server logging what it received.
fn noise_length(line: &[u8]) -> usize {
    #[derive(Deserialize)]
    struct Message {
        #[serde(rename = "jsonrpc")]
        _version: IgnoredAny,
        method: Option<IgnoredAny>,
    }
    let start = line.iter().position(|byte| *byte == b'{').unwrap_or(line.len());
    let (before, rest) = line.split_at(start);
    let is_alone = before.trim_ascii().is_empty();
    let message = serde_json::from_slice::<Message>(rest);
    if message.is_ok_and(|message| is_alone || message.method.is_none()) { start } else { line.len() }
}
