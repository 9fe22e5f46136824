//! What is sound only as a whole: a moved folder, a database with its log, a text in one encoding.

use rusqlite::Connection;

use super::*;

const DATABASE: &str = "python3 -c \"import sqlite3; d = sqlite3.connect('app.db'); d.executescript('''PRAGMA journal_mode = WAL;
    CREATE TABLE t (x, y); CREATE INDEX i ON t (x);
    WITH n (v) AS (SELECT 1 UNION ALL SELECT v + 1 FROM n WHERE v < 1000) INSERT INTO t SELECT 'r' || v, hex(zeroblob(25)) FROM n''')
d.close()\"";
const MIGRATE: &str = "python3 -c \"import sqlite3; d = sqlite3.connect('app.db'); d.execute('UPDATE t SET x = upper(x)'); d.commit(); d.close()\"";

/// The change stays in the log.
fn crashing(sql: &str) -> String {
    format!(
        "python3 -c \"import sqlite3, os; d = sqlite3.connect('app.db'); d.execute('{sql}'); d.commit(); os._exit(0)\""
    )
}

/// Whether it is sound, and how many rows have a capital.
fn state_of_database(desk: &Desk) -> (String, i64) {
    let database = Connection::open(desk.place.path("app.db")).unwrap();
    let verdict = database.query_row("PRAGMA integrity_check", [], |row| row.get(0)).unwrap();
    (verdict, database.query_row("SELECT count(*) FROM t WHERE x GLOB 'R*'", [], |row| row.get(0)).unwrap())
}

cases! {
    fn a_database_that_a_program_has_open_stays(desk) {
        desk.user(DATABASE);
        desk.agent(&[MIGRATE]);
        let app = Connection::open(desk.place.path("app.db")).unwrap();
        app.execute("INSERT INTO t VALUES ('user', 'mine')", []).unwrap();
        says(&desk.run("belay undo --overwrite app.db").exits(1).err, "has this database open");
        drop(app);
        assert_eq!(state_of_database(desk), ("ok".into(), 1000));
    }

    fn a_database_goes_only_together_with_a_log_that_has_come_since(desk) {
        desk.user(DATABASE);
        desk.agent(&[MIGRATE]);
        desk.user(&crashing("INSERT INTO t VALUES (1, 2)"));
        says(&desk.run("belay undo").exits(1).err, "only together with app.db-wal");
        assert_eq!(desk.user("belay undo --overwrite app.db"), "deleted app.db-wal\nrestored app.db\n");
        says(&desk.user("belay history app.db-wal"), "by you");
        assert_eq!(state_of_database(desk), ("ok".into(), 0));
    }

    fn a_log_never_comes_back_beside_a_database_that_has_changed(desk) {
        desk.user(DATABASE);
        desk.agent(&[&crashing("UPDATE t SET x = upper(x)")]);
        let log = desk.run("belay history app.db-wal --json").json()[0]["version"].clone();
        desk.user(&format!("belay undo; {}", MIGRATE.replace("UPDATE t SET x = upper(x)", "DELETE FROM t WHERE rowid % 2")));
        says(&desk.run("belay redo").exits(1).err, "app.db-wal is untouched: conflict: it goes only together with app.db");
        says(&desk.run(&format!("belay restore app.db-wal --version {log}")).exits(1).err, "would damage app.db");
        desk.user("belay redo --overwrite app.db-wal");
        assert_eq!(state_of_database(desk), ("ok".into(), 1000));
    }

    fn a_change_that_has_passed_from_the_log_into_the_database_is_a_conflict(desk) {
        desk.user(DATABASE);
        desk.agent(&[&crashing("UPDATE t SET x = upper(x)")]);
        desk.user(&MIGRATE.replace("UPDATE t SET x = upper(x)", "SELECT * FROM t"));
        says(&desk.run("belay undo").exits(1).err, "app.db is untouched: conflict");
        desk.user("belay undo --overwrite app.db");
        assert_eq!(state_of_database(desk), ("ok".into(), 0));
    }

    fn undo_writes_into_no_repository_that_is_in_use(desk) {
        desk.user("mkdir a; cd a; echo 1 > f; git init -q; git add f; git commit -qm mine");
        desk.agent(&["mv a b && cd b && echo 2 > f && git -c user.name=A -c user.email=a@example.com commit -qam agent"]);
        assert_eq!(desk.user("belay undo >&2; cat a/f; git -C a fsck; git -C a log --format=%s"), "1\nagent\nmine\n");

        desk.agent(&["cd a && rm -rf .git && git init -q"]);
        let before = desk.tree();
        says(&desk.run("belay undo --overwrite .").exits(1).err, "something else is at a/.git");
        assert_eq!(desk.tree(), before);
        assert_eq!(desk.user("mv a/.git a/new.git; belay undo >&2; git -C a log --format=%s"), "agent\nmine\n");
    }

    fn swapped_folders_go_back_with_what_the_user_did_in_them(desk) {
        desk.user("mkdir a b; echo A | tee a/f > a/g; echo B > b/f");
        desk.agent(&["mv a t; mv b a; mv t b"]);
        assert_eq!(desk.user("echo mine >> b/f; belay undo >&2; tail */*").replace('\n', " "), "==> a/f <== A mine  ==> a/g <== A  ==> b/f <== B ");
    }

    fn a_renamed_ignored_folder_keeps_its_hard_and_symbolic_links(desk) {
        desk.user("echo photos/ > .gitignore; mkdir photos; cd photos; echo precious > a.jpg; ln a.jpg best.jpg; ln -s a.jpg latest");
        desk.undoes_exactly(&["mv photos pictures"]);
        assert_eq!(desk.user("stat -c %h photos/a.jpg"), "2\n");
    }

    fn a_renamed_or_removed_git_folder_is_a_repository_again(desk) {
        desk.user("echo 1 > a; git init -q; git add a; git commit -qm a; git gc -q");
        desk.undoes_exactly(&["mv .git .git.bak"]);
        let before = desk.tree();
        desk.agent(&["rm -rf .git"]);
        desk.user("belay undo");
        assert_eq!((desk.tree(), desk.user("git log --format=%s")), (before, "a\n".into()));
    }

    fn a_renamed_folder_is_not_parted_from_its_repository_and_data(desk) {
        desk.user("mkdir -p app/data; cd app; echo 1 > a; echo data/ > .gitignore; echo precious > data/db; git init -q");
        desk.undoes_exactly(&["mv app web"]);
    }

    fn moves_are_undone_with_the_changes_before_and_after_them(desk) {
        desk.user("mkdir -p a/in b; echo 1 > a/x; echo 2 > a/in/y; echo 3 > b/x");
        let stories: [&[&str]; 5] = [
            &["echo more >> a/x", "mv a c", "echo again >> c/x", "mkdir d; mv c d/e"],
            &["mv a c", "mkdir a; echo new > a/x"],
            &["rm -r b", "mv a b", "echo more >> b/x"],
            &["mv a t", "mv b a", "mv t b"],
            &["mv a c", "mv c/in out", "rm -r c"],
        ];
        stories.iter().for_each(|commands| desk.undoes_exactly(commands));
    }

    fn undoing_a_change_of_line_ends_mixes_none(desk) {
        desk.user("seq 4 > f");
        desk.agent(&["sed -i 's/$/\\r/' f"]);
        says(&desk.run("printf 'mine\\r\\n' >> f; belay undo").exits(1).err, "kinds of line end");
    }

    fn a_change_is_followed_into_a_folder_that_the_user_renamed(desk) {
        desk.user("mkdir a; echo 1 > a/x");
        desk.agent(&["echo 2 > a/x"]);
        assert_eq!(desk.user("mv a b; belay undo; cat b/x; ls"), "restored b/x\n1\nb\n");
    }

    fn undoing_a_conversion_mixes_no_encodings(desk) {
        for (encoding, line) in [("UTF-16", "mine"), ("GBK", "这一行是我自己写的")] {
            desk.user(&format!("printf '计算订单的总金额\\r\\n返回给调用者\\r\\n' | iconv -t {encoding} -f UTF-8 > a.txt"));
            desk.agent(&[&format!("iconv -f {encoding} -t UTF-8 a.txt > t && mv t a.txt")]);
            desk.user(&format!("printf '{line}\\r\\n' >> a.txt"));
            says(&desk.run("belay undo").exits(1).err, "mix two encodings");
            assert_eq!(desk.read("a.txt").unwrap(), format!("计算订单的总金额\r\n返回给调用者\r\n{line}\r\n"));
        }
    }
}
