//! What recording costs on a tree of 50,000 files, beside git in the same run.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Instant;

use belay_journal::{Author, Journal, Limits};
use belay_workspace::FileSystemService;
use tokio_util::sync::CancellationToken;

const FILES: usize = 50_000;
const ROUNDS: usize = 21;

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let [work, home] = ["work", "home"].map(|name| scratch.path().join(name));
    fs::create_dir(&home).unwrap();
    fill(&work);
    let sh = |script: &str| {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(&work).env("HOME", scratch.path()).stdout(Stdio::null());
        assert!(shell.status().unwrap().success(), "{script}");
    };
    sh("git init -q; git config gc.auto 0; git config maintenance.auto false; sync");
    let open = || {
        Arc::new(
            Journal::open(&home, FileSystemService::open(&work, &home).unwrap().into(), Limits::default()).unwrap(),
        )
    };
    let (journal, cancel) = (open(), CancellationToken::new());

    let first_look = ms(|| journal.first_look(&cancel).unwrap());
    let add = ms(|| sh("git add -A"));
    let (ours, gits) = (megabytes(&home), megabytes(&work.join(".git")));
    println!("first look {first_look:.0} ms, {ours:.0} MB; git add -A {add:.0} ms, {gits:.0} MB");
    println!("  time {:.2} of git's, size {:.2}", first_look / add, ours / gits);

    sh("git -c user.name=Bench -c user.email=bench@example.com commit -qm all; git status; sync");
    let step = |journal: &Arc<Journal>| {
        let recording = journal
            .begin_command(
                Author::call(&"chat".into(), &"turn".into(), &"call".into()),
                "echo",
                &Default::default(),
                &cancel,
            )
            .unwrap();
        sh("echo x >> f");
        assert_eq!(recording.finish().unwrap(), 1);
    };
    let (steps, statuses): (Vec<_>, Vec<_>) =
        (0..ROUNDS).map(|_| (ms(|| step(&journal)), ms(|| sh("git status")))).unzip();
    let (step_ms, status_ms) = (median(steps), median(statuses));
    println!("recorded step {step_ms:.1} ms; git status {status_ms:.1} ms; ratio {:.2}", step_ms / status_ms);
    let restart = ms(|| step(&open()));
    println!("first step of a new process {restart:.0} ms; {:.1} times git status", restart / status_ms);
}

/// Source-like files of 0.2 to 8 kB, 25 to a folder, each different.
fn fill(work: &Path) {
    let mut random = fastrand::Rng::with_seed(1);
    for number in 0..FILES {
        let folder = work.join(format!("package{}/module{}", number / 1_000, number / 25));
        fs::create_dir_all(&folder).unwrap();
        let lines = random.usize(5..200);
        let line = |_| format!("    let value_{} = compute(input, {});\n", random.u16(..500), random.u16(..));
        fs::write(folder.join(format!("file{number}.rs")), (0..lines).map(line).collect::<String>()).unwrap();
    }
}

fn ms(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1_000.0
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// On disk.
fn megabytes(folder: &Path) -> f64 {
    let output = Command::new("du").arg("-sk").arg(folder).output().unwrap().stdout;
    String::from_utf8(output).unwrap().split_whitespace().next().unwrap().parse::<f64>().unwrap() * 1_024.0 / 1e6
}
