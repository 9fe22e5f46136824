//! Databases that are damaged, or come from a newer Belay.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;

use crate::model::{Ending, command, say};
use crate::place::{BELAY, Place, wait_for};

const PAGE: usize = 4_096;
const GO_ON: [&str; 4] = ["run", "--mode", "full", "Go on."];

/// Runs `check` on each of the two databases, in a home that has had a turn.
fn with_each_database(check: impl Fn(&Place, &Path)) {
    for is_journal in [false, true] {
        let place = Place::new(&[("a.txt", "mine\n")], [command("echo more >> a.txt")]);
        place.belay(&GO_ON).exits(0);
        let home = place.folder.path().join("home");
        let journal = fs::read_dir(home.join("journal")).unwrap().next().unwrap().unwrap().path();
        let database = if is_journal { journal.join("journal.db") } else { home.join("chats.db") };
        empty_the_log(&database);
        check(&place, &database);
        assert_eq!(place.read("a.txt").unwrap(), "mine\nmore\n");
    }
}

fn set_aside(database: &Path) -> Vec<PathBuf> {
    let beside = fs::read_dir(database.parent().unwrap()).unwrap().map(|file| file.unwrap().path());
    beside.filter(|path| path.to_string_lossy().contains(".damaged-") && path.extension().unwrap() == "db").collect()
}

fn log_of(database: &Path) -> PathBuf {
    database.with_extension("db-wal")
}

/// Pages in the log would hide damage to the file.
fn empty_the_log(database: &Path) {
    Connection::open(database).unwrap().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
}

/// Leaves the change in the write-ahead log, as a kill does.
fn change_in_the_log(database: &Path, sql: &str) {
    let connection = Connection::open(database).unwrap();
    connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    connection.execute_batch(sql).unwrap();
}

#[test]
fn a_damaged_database_is_set_aside_and_reported_and_belay_goes_on() {
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes[..100].fill(b'x'),
        |bytes| bytes[100..PAGE].fill(b'x'),
        |bytes| bytes.truncate(2 * PAGE),
        // The tables alone, so that the file opens.
        |bytes| bytes[PAGE..].fill(b'x'),
    ];
    for damage in damages {
        with_each_database(|place, database| {
            let mut bytes = fs::read(database).unwrap();
            damage(&mut bytes);
            fs::write(database, &bytes).unwrap();
            let mut report = place.belay(&GO_ON).exits(1).err;
            if report.contains("is damaged. Start Belay again") {
                report = place.belay(&GO_ON).exits(1).err;
            }
            let [kept] = &set_aside(database)[..] else { panic!("{report}") };
            assert!(report.contains(&format!("is damaged. It is kept as {}.", kept.display())), "{report}");
            place.model.script([command("touch b.txt")]);
            place.belay(&GO_ON).exits(0);
            assert_eq!(place.belay(&["undo"]).exits(0).out, "deleted b.txt\n");
            assert!(fs::read(kept).unwrap() == bytes);
        });
    }
}

#[test]
fn the_log_of_an_emptied_database_is_set_aside_with_it() {
    with_each_database(|place, database| {
        change_in_the_log(database, "CREATE TABLE latest (words)");
        let log = fs::read(log_of(database)).unwrap();
        fs::write(database, "").unwrap();
        assert!(place.belay(&GO_ON).exits(1).err.contains("It is kept as"));
        place.belay(&GO_ON).exits(0);
        assert!(fs::read(log_of(&set_aside(database)[0])).unwrap() == log);
    });
}

#[test]
fn a_database_is_not_moved_from_under_another_process() {
    with_each_database(|place, database| {
        let asked = place.model.requests().len();
        place.model.script([say("Thinking ").ending(Ending::Hang)]);
        let mut other = place.program(BELAY, &GO_ON).spawn().unwrap();
        wait_for(|| place.model.requests().len() > asked);
        empty_the_log(database);
        fs::write(database, [b'x'; PAGE]).unwrap();
        let report = place.belay(&GO_ON).exits(1).err;
        other.kill().unwrap();
        other.wait().unwrap();
        assert!(report.contains("Close the other Belay") && set_aside(database).is_empty(), "{report}");
    });
}

#[test]
fn a_newer_database_is_refused_and_neither_it_nor_its_log_is_touched() {
    with_each_database(|place, database| {
        change_in_the_log(database, "PRAGMA user_version = 999");
        let contents = || [database, &log_of(database)].map(|path| fs::read(path).unwrap());
        let before = contents();
        assert!(place.belay(&GO_ON).exits(1).err.contains("newer Belay"));
        assert!(contents() == before);
    });
}
