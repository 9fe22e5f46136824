//! Seeded fuzzers that mutate valid input. They have no coverage feedback, so each has an oracle beyond "no panic".
//!
//! `BELAY_FUZZ_SECONDS` runs each for that long, and `BELAY_SEED` sets the seed.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[cfg(unix)]
mod commands;
#[allow(dead_code, reason = "the providers' tests use the rest")]
#[path = "../../../src-tauri/crates/llm/tests/llm/kit.rs"]
mod kit;
mod mutate;
mod patches;
mod replies;
#[allow(dead_code, reason = "the providers' tests use the rest")]
#[path = "../../../src-tauri/crates/llm/tests/llm/server.rs"]
mod server;
#[allow(dead_code, reason = "the providers' tests use the rest")]
#[path = "../../../src-tauri/crates/llm/tests/llm/streams.rs"]
mod streams;

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use belay_workspace::FileSystemService;
use fastrand::Rng;
use tempfile::TempDir;

/// `check` gives true if the input was accepted. Some must be, or only the refusals were tested.
fn fuzz<T: Debug>(usual_cases: usize, mut make: impl FnMut(&mut Rng) -> T, mut check: impl FnMut(&T) -> bool) {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let mut random = Rng::with_seed(number("BELAY_SEED").unwrap_or(1));
    let deadline = Instant::now() + Duration::from_secs(number("BELAY_FUZZ_SECONDS").unwrap_or(0));
    let (mut cases, mut accepted) = (0, 0);
    while cases < usual_cases || Instant::now() < deadline {
        let input = make(&mut random);
        let checked = catch_unwind(AssertUnwindSafe(|| check(&input)));
        accepted += usize::from(checked.unwrap_or_else(|_| panic!("case {cases} fails: {input:?}")));
        cases += 1;
    }
    println!("{}: {cases} cases, {accepted} accepted", std::thread::current().name().unwrap_or_default());
    assert!(accepted * 20 > cases);
}

fn workspace() -> (TempDir, FileSystemService) {
    let folder = tempfile::tempdir().unwrap();
    let [root, home] = ["work", "home"].map(|name| folder.path().join(name));
    [&root, &home].iter().for_each(|path| std::fs::create_dir(path).unwrap());
    (folder, FileSystemService::open(&root, &home).unwrap())
}
