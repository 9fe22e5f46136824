//! Runs a document's reader in a process of its own. A small file can unpack to gigabytes, or nest without end,
//! and neither a failed allocation nor an overflowed stack can be caught.
//!
//! The process is this very program, started again. It turns to reading before `main`, so no host has to know.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio, exit};
use std::time::{Duration, Instant};

use super::document::Kind;

const MAX_MEMORY_BYTES: usize = 1024 * 1024 * 1024;
const MAX_TEXT_BYTES: usize = 100 * 1024 * 1024;
const TIME_LIMIT: Duration = Duration::from_secs(60);
const CHECK_INTERVAL: Duration = Duration::from_millis(10);
const STACK_BYTES: usize = 64 * 1024 * 1024;

/// Holds the document's kind and its length.
const VARIABLE: &str = "BELAY_READER";
/// The statuses with which the reader ends. With the first two, it has written the text or why there is none.
const READ: i32 = 70;
const REFUSED: i32 = 71;
const OUT_OF_MEMORY: i32 = 72;
const OUT_OF_TIME: i32 = 73;
const FAILED: i32 = 74;

/// An error is the cause, as a part of a sentence.
pub(super) fn read(kind: Kind, bytes: &[u8], is_stopped: &dyn Fn() -> bool) -> Result<String, String> {
    let ended = run(kind, bytes, is_stopped).map_err(|error| format!("its reader did not start ({error})"))?;
    let said = String::from_utf8_lossy(&ended.stdout).into_owned();
    match ended.status.code() {
        Some(READ) => Ok(said),
        Some(REFUSED) => Err(said),
        Some(OUT_OF_MEMORY) => Err("it takes more than 1 GiB of memory".into()),
        Some(OUT_OF_TIME) => Err("it takes more than a minute".into()),
        _ => Err(format!("it is damaged or too large, and its reader crashed ({})", ended.status)),
    }
}

fn run(kind: Kind, bytes: &[u8], is_stopped: &dyn Fn() -> bool) -> io::Result<std::process::Output> {
    let mut command = Command::new(own_program()?);
    // The argument names the process for whoever lists it, and makes any other program refuse to run.
    command.arg("--belay-reader").env(VARIABLE, format!("{} {}", kind as usize, bytes.len()));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    // The reader ends once this pipe closes, so it never outlives Belay.
    let (mut input, output) = (child.stdin.take(), child.stdout.take());
    let mut stdout = Vec::new();
    let status = std::thread::scope(|scope| {
        let exchange = std::thread::Builder::new().spawn_scoped(scope, || {
            // If it takes no input it has ended, and its status says why.
            let _ = input.as_mut().map(|input| input.write_all(bytes));
            output.map(|mut output| output.read_to_end(&mut stdout))
        });
        while exchange.as_ref().is_ok_and(|it| !it.is_finished()) && !is_stopped() {
            std::thread::sleep(CHECK_INTERVAL);
        }
        if exchange.is_err() || is_stopped() {
            child.kill()?;
        }
        child.wait()
    })?;
    Ok(std::process::Output { status, stdout, stderr: Vec::new() })
}

fn own_program() -> io::Result<PathBuf> {
    // This name still works after an upgrade has replaced the file.
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

ctor::declarative::ctor! {
    #[ctor(unsafe)]
    fn become_reader() {
        if let Ok(order) = std::env::var(VARIABLE) {
            exit(serve(&order).unwrap_or(FAILED));
        }
    }
}

fn serve(order: &str) -> Option<i32> {
    let (kind, length) = order.split_once(' ')?;
    let kind = *Kind::ALL.get(kind.parse::<usize>().ok()?)?;
    let mut bytes = Vec::new();
    io::stdin().take(length.parse().ok()?).read_to_end(&mut bytes).ok()?;
    let spawn = |work: fn()| std::thread::Builder::new().spawn(work).ok();
    spawn(end_with_the_parent)?;
    spawn(end_at_a_limit)?;
    let reader = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || kind.text(bytes)).ok()?;
    let (status, said) = match reader.join().ok()? {
        Ok(text) if text.len() > MAX_TEXT_BYTES => (REFUSED, "its text is larger than 100 MiB".into()),
        Ok(text) => (READ, text),
        Err(cause) => (REFUSED, cause),
    };
    io::stdout().write_all(said.as_bytes()).and_then(|()| io::stdout().flush()).ok()?;
    Some(status)
}

fn end_with_the_parent() {
    let _ = io::stdin().read(&mut [0]);
    exit(FAILED);
}

/// The system's own limit on memory is not enforced on macOS.
fn end_at_a_limit() {
    let start = Instant::now();
    while start.elapsed() < TIME_LIMIT {
        if memory_stats::memory_stats().is_some_and(|used| used.physical_mem > MAX_MEMORY_BYTES) {
            exit(OUT_OF_MEMORY);
        }
        std::thread::sleep(CHECK_INTERVAL);
    }
    exit(OUT_OF_TIME);
}
