//! What waits in a large folder, what it says meanwhile, and what Belay leaves to other programs.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::Command;

use crate::model::{command, say};
use crate::place::{BELAY, Place, Ran, wait_for};

/// While this is held, no first look can end, and no undo can start.
fn hold_the_journal(place: &Place) -> File {
    let journal = fs::read_dir(place.folder.path().join("home/journal")).unwrap().next().unwrap().unwrap();
    let lock = File::open(journal.path().join("lock")).unwrap();
    lock.lock().unwrap();
    lock
}

#[test]
fn a_command_that_only_reads_does_not_wait_for_the_first_look_and_one_that_writes_says_why_it_does() {
    let reads = command("ls && cat a.txt 2> /dev/null | wc -l");
    let steps = [command("touch b.txt"), say("One."), reads, command("cat a.txt > b.txt"), say("Two.")];
    let place = Place::new(&[("a.txt", "a\n")], steps);
    place.belay(&["run", "--mode", "full", "First"]).exits(0);

    let lock = hold_the_journal(&place);
    let mut child = place.program(BELAY, &["run", "--mode", "full", "Second"]).spawn().unwrap();
    wait_for(|| place.model.requests().len() == 4);
    let mut remarks = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(remarks.any(|line| line.unwrap().starts_with("Preparing undo")));
    assert_eq!(place.read("b.txt").unwrap(), "");
    drop(lock);
    assert!(child.wait().unwrap().success());
    assert_eq!(place.belay(&["undo"]).exits(0).out, "restored b.txt\n");
}

#[test]
fn ctrl_c_stops_an_undo_and_every_file_stays() {
    let place = Place::new(&[], [command("rm -r many"), say("Gone.")]);
    fs::create_dir(place.path("many")).unwrap();
    (0..4_000).for_each(|file| fs::write(place.path(&format!("many/{file}")), file.to_string()).unwrap());
    place.belay(&["run", "--mode", "full", "Delete"]).exits(0);

    let child = place.program(BELAY, &["undo"]).spawn().unwrap();
    wait_for(|| place.path("many").exists());
    Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
    let stopped = Ran::from(child.wait_with_output().unwrap()).exits(130);
    assert!(stopped.err.contains("Whatever was written has been put back"), "{}", stopped.err);
    assert!(!place.path("many").exists());
    assert_eq!(place.belay(&["undo"]).exits(0).out.lines().count(), 4_000);
}

#[cfg(target_os = "linux")]
#[test]
fn watches_that_are_too_few_for_a_folder_are_all_given_back_and_undo_still_works() {
    let count = "cat /proc/$PPID/fdinfo/* | grep -c ^inotify > ../watches; echo changed > 7/file";
    for (limit, held) in [(1_000, "41\n"), (60, "0\n")] {
        let place = Place::new(&[], [command(count), say("Done.")]);
        (0..40).for_each(|folder| fs::create_dir(place.path(&folder.to_string())).unwrap());
        let limited = format!("echo {limit} > /proc/sys/user/max_inotify_watches && exec \"$@\"");
        let args = ["--map-root-user", "sh", "-c", &limited, "sh", BELAY, "run", "--mode", "full", "Go"];
        Ran::from(place.program("unshare", &args).output().unwrap()).exits(0);
        assert_eq!(place.read("../watches").unwrap(), held);
        assert_eq!(place.belay(&["undo"]).exits(0).out, "deleted 7/file\n");
    }
}
