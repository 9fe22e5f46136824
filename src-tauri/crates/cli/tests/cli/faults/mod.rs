//! A seeded campaign of faults against the real program. After each, [`case::Case::check`] must hold.
//!
//! `BELAY_FAULT_CASES` sets the number of cases for each kind of fault, and `BELAY_SEED` the first seed.
//! A seed fixes the script and the fault, but not the scheduler.

mod case;
mod databases;
mod full_disk;
mod job;

use std::fs;

use serde_json::json;

use crate::model::{Ending, call};
use crate::place::Ran;
use case::campaign;

#[test]
fn a_kill_at_any_moment_loses_nothing() {
    campaign(6, |mut case| {
        let mut child = case.start(0);
        case.wait_for_a_random_moment(&mut child);
        child.kill().unwrap();
        child.wait().unwrap();
        case.check();
    });
}

#[test]
fn cut_and_stalled_streams_run_no_part_of_their_calls() {
    campaign(2, |mut case| {
        let account = json!({ "provider": "openai-compatible", "idleTimeoutSeconds": 1 });
        let settings = case.home().join("settings.json");
        fs::write(&settings, json!({ "providers": { "openai-compatible": account }, "retries": 1 }).to_string())
            .unwrap();
        for ending in [Ending::Cut, Ending::Hang] {
            let broken = call("write_file", json!({ "path": "never.txt", "content": "" })).ending(ending);
            let steps = &mut case.jobs[0].steps;
            steps.insert(case.random.usize(..=steps.len()), broken);
        }
        let ran = Ran::from(case.start(0).wait_with_output().unwrap());
        assert!(ran.err.contains("Trying again") && ran.status <= 1, "{}", ran.err);
        assert!(!case.place.path("never.txt").exists());
        fs::remove_file(settings).unwrap();
        case.check();
    });
}

#[test]
fn a_workspace_that_is_taken_away_is_not_made_anew_and_can_come_back() {
    campaign(3, |mut case| {
        let (here, away) = (case.place.path(""), case.place.folder.path().join("away"));
        let mut child = case.start(0);
        case.wait_for_a_random_moment(&mut child);
        fs::rename(&here, &away).unwrap();
        let is_deleted = case.random.bool();
        // A command may be making files in it meanwhile.
        crate::place::wait_for(|| !is_deleted || fs::remove_dir_all(&away).is_ok());
        let ran = Ran::from(child.wait_with_output().unwrap());
        assert!(ran.status <= 1 && !here.exists(), "{}", ran.err);
        if is_deleted {
            case.jobs[0].write_files(&case.place);
        } else {
            fs::rename(&away, &here).unwrap();
        }
        case.check();
    });
}

#[test]
fn a_second_process_in_the_same_home_and_workspace_outlives_the_first() {
    campaign(3, |mut case| {
        case.add_job();
        let (mut first, second) = (case.start(0), case.start(1));
        case.wait_for_a_random_moment(&mut first);
        first.kill().unwrap();
        first.wait().unwrap();
        Ran::from(second.wait_with_output().unwrap()).exits(0);
        case.jobs[1].assert_done(&case.place);
        case.check();
    });
}

#[test]
fn without_a_fault_the_campaigns_jobs_do_all_their_work() {
    campaign(1, |mut case| {
        Ran::from(case.start(0).wait_with_output().unwrap()).exits(0);
        case.jobs[0].assert_done(&case.place);
        case.check();
    });
}
