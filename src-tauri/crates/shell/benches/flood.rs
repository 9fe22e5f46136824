//! 200 MB of output through a sandboxed command, against the same command into a pipe that `cat` drains. Linux only.
#![allow(clippy::unwrap_used)]

use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_shell::{Access, Ending, Launch, Shell, Waiting};
use belay_workspace::FileSystemService;
use tokio_util::sync::CancellationToken;

const FLOOD: &str = "yes 'compiling module 0123456789 abcdefghijklmnopqrstuvwxyz ok' | head -c 200000000";
const ROUNDS: usize = 9;

#[tokio::main]
async fn main() {
    let (root, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let files = Arc::new(FileSystemService::open(root.path(), home.path()).unwrap());
    let (shell, cancel) = (Arc::new(Shell::new(files.root(), home.path(), &[])), CancellationToken::new());
    let run = async |command: &str| {
        let (access, cwd, files) = (Access::Default, files.root().into(), files.clone());
        let launch = Launch::new(command.into(), cwd, access, Default::default(), files, "");
        let watch = Waiting {
            chat_id: "",
            patience: Duration::MAX,
            until: None,
            max_bytes: 50_000,
            cancel: &cancel,
            on_output: &|_| {},
        };
        assert_eq!(shell.run(launch, watch).await.unwrap().ending, Ending::Exited { code: 0 });
    };
    run("true").await;
    let peak_before = peak_megabytes();
    let mut times = [Vec::new(), Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        let started = Instant::now();
        assert!(Command::new("bash").args(["-c", &format!("{FLOOD} | cat >/dev/null")]).status().unwrap().success());
        times[0].push(started.elapsed());
        for (command, times) in [FLOOD, "true"].into_iter().zip(&mut times[1..]) {
            let started = Instant::now();
            run(command).await;
            times.push(started.elapsed());
        }
    }
    let [bare, belay, empty] = times.map(|mut times| {
        times.sort();
        times[ROUNDS / 2]
    });
    println!("medians of {ROUNDS}: bare {bare:.2?}, Belay {belay:.2?}, ratio {:.2}", belay.div_duration_f64(bare));
    println!("peak memory grew by {:.1} MB; a sandboxed `true` takes {empty:.0?}", peak_megabytes() - peak_before);
}

fn peak_megabytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    line.trim().trim_end_matches(" kB").parse::<f64>().unwrap() / 1_000.0
}
