//! A command that is rehearsed, and then applied or discarded.

use fastrand::Rng;
use serde_json::{Value, json};

use super::worktrees::COMMIT;
use super::{Desk, says};
use crate::model::command;
use crate::serve::client::Client;

/// A bubblewrap from before overlays.
const OLD_BUBBLEWRAP: &str = r#"mkdir -p ../old; printf '#!/bin/sh\ncase "$*" in *--overlay*) exit 1;; esac\nexec %s "$@"\n' \
    "$(command -v bwrap)" > ../old/bwrap; chmod +x ../old/bwrap; PATH=$PWD/../old:$PATH"#;
const TREE: &str = "mkdir -p a/b c node_modules/p; for f in x y a/x a/b/y c/z node_modules/p/i; do seq 5 > $f; done; \
                    ln -s x link; ln c/z hard";
const NAMES: [&str; 11] = ["x", "y", "a", "a/x", "a/b", "a/b/y", "c", "c/z", "link", "new", "node_modules/p"];

/// A command whose approval waits.
pub struct Waiting {
    pub client: Client,
    pub chat: Value,
    pub id: Value,
}

impl Waiting {
    pub fn start(desk: &Desk, mut client: Client, line: &str) -> Self {
        desk.place.model.script([command(line)]);
        let chat = client.chat("Go.", "ask");
        let id = client.approval(&chat)["id"].clone();
        Self { client, chat, id }
    }

    pub fn rehearse(&mut self) -> Value {
        self.answer(json!({ "rehearse": true }));
        self.result()
    }

    fn result(&mut self) -> Value {
        loop {
            let approval = self.client.approval(&self.chat);
            assert_eq!(approval["id"], self.id);
            if approval["subject"]["rehearsal"]["type"] != "running" {
                assert_eq!(approval["subject"]["rehearsal"]["type"], "done", "{approval}");
                return approval["subject"]["rehearsal"].clone();
            }
        }
    }

    fn answer(&mut self, answer: Value) {
        self.client.ask("approval_answer", json!({ "id": self.id, "answer": answer }));
    }

    fn end(mut self, answer: Value) {
        self.answer(answer);
        self.client.ends(&self.chat, "done");
    }
}

pub fn apply() -> Value {
    json!({ "allow": true, "apply": true })
}

fn rows(rehearsal: &Value) -> Vec<String> {
    let row = |file: &Value| format!("{} {}", file["kind"].as_str().unwrap(), file["path"].as_str().unwrap());
    rehearsal["changes"]["files"].as_array().unwrap().iter().map(row).collect()
}

fn random_line(random: &mut Rng) -> String {
    let mut parts = Vec::new();
    for at in 0..random.usize(2..8) {
        let [one, other] = [(); 2].map(|()| random.choice(NAMES).unwrap());
        parts.push(match random.usize(..13) {
            0 => format!("echo {at} > {one}"),
            1 => format!("echo {at} >> {one}"),
            2 => format!("rm -r {one}"),
            3 | 4 => format!("mv {one} {other}"),
            // How far `cp` gets with a copy into itself depends on the inode numbers, so two real runs differ too.
            5 if other.starts_with(one) => format!("cp -R {one} copy"),
            5 => format!("cp -R {one} {other}"),
            6 => format!("mkdir -p {one}/made"),
            7 => format!("chmod {} {one}", random.choice(["700", "750", "u+x", "go-r"]).unwrap()),
            8 => format!("ln -sfn {one} {other}"),
            9 => format!("sed -i 2d {one}"),
            10 => format!("rm -r {one}; mkdir {one}; echo {at} > {one}/x"),
            11 => format!("ln {one} {other}"),
            _ => format!("perl -e 'rename \"{one}\", \"{other}\" or warn $!'"),
        });
    }
    parts.join("; ")
}

cases! {
    fn a_rehearsal_shows_all_that_would_change_and_a_discard_leaves_no_trace(desk) {
        desk.user(&format!("{TREE}; printf '*.log\\nnode_modules' > .gitignore; {COMMIT}; echo old > run.log; head -c 60M /dev/zero > big"));
        let before = desk.tree();
        let line = "echo more >> x; rm -r big run.log node_modules/p; mkdir bare; cat y > /tmp/left; git commit -qm Next x; echo said";
        let mut waiting = Waiting::start(desk, desk.serve(""), line);
        let rehearsal = waiting.rehearse();
        let listed = rows(&rehearsal);
        assert_eq!(listed[..4], ["created bare", "deleted big", "deleted run.log", "modified x"]);
        assert!(["modified .git/refs/heads/main", "deleted node_modules/p/i"].iter().all(|row| listed.contains(&(*row).into())));
        assert_eq!([&rehearsal["output"], &rehearsal["caveats"]], [&json!("said\n"), &json!(["tempFiles"])]);
        waiting.end(json!({ "allow": false }));
        assert_eq!(desk.tree() + &desk.user("ls ../home/rehearsals"), before);
        let told = desk.place.model.said("tool").remove(0);
        assert!(told.contains("its changes were discarded") && !told.contains("said"), "{told}");
    }

    fn a_rehearsed_prune_is_not_applied_once_git_has_moved_on(desk) {
        let dropped = desk.user(&format!("echo a > a; {COMMIT}; git commit-tree -m Dropped HEAD^{{tree}}"));
        let mut waiting = Waiting::start(desk, desk.serve(""), "git prune --expire=now");
        assert!(rows(&waiting.rehearse()).iter().any(|row| row.starts_with("deleted .git/objects")));
        desk.user(&format!("git branch rescued {dropped}"));
        waiting.end(apply());
        says(&desk.place.model.said("tool")[0], "the repository has changed");
        desk.user("git fsck");
    }

    fn nor_is_a_branch_deleted_that_was_checked_out_meanwhile(desk) {
        desk.user(&format!("echo a > a; {COMMIT}; git branch old"));
        let mut waiting = Waiting::start(desk, desk.serve(""), "git branch -D old");
        waiting.rehearse();
        desk.user("git checkout -q old");
        waiting.end(apply());
        desk.user("git rev-parse --verify old");
    }

    fn apply_takes_those_very_changes_around_a_later_save_and_undo_takes_them_back(desk) {
        desk.user(&format!("seq 9 > rows; echo gone > old; {COMMIT}"));
        let line = "sed -i s/2/two/ rows; git rm -q old; git commit -qm Next; date +%N | tee stamp";
        let mut waiting = Waiting::start(desk, desk.serve(""), line);
        let rehearsal = waiting.rehearse();
        // Git counts in seconds, and the commit is then older than its applying.
        desk.user("sed -i s/8/mine/ rows; sleep 1");
        let users = desk.files();
        waiting.end(apply());
        assert_eq!(desk.read("stamp").unwrap(), rehearsal["output"]);
        assert_eq!(desk.user("git fsck; git log --format=%s; grep '[a-z]' rows"), "Next\nStart\ntwo\nmine\n");
        says(&desk.place.model.said("tool")[0], "applied its changes. It was not run again. These also have changes");
        desk.user("belay undo --commits");
        assert_eq!((desk.files(), desk.user("git log --format=%s")), (users, "Start\n".into()));
    }

    fn a_save_that_clashes_keeps_the_approval_open_and_is_never_overwritten(desk) {
        desk.user("seq 3 > rows; mkdir d; echo old > d/old");
        let mut waiting = Waiting::start(desk, desk.serve(""), "sed -i s/2/two/ rows; rm -r d");
        waiting.rehearse();
        desk.user("sed -i s/2/mine/ rows; echo mine > d/new");
        let users = desk.tree();
        waiting.answer(apply());
        assert_eq!(waiting.result()["changes"]["files"][0]["clash"], "sameLines");
        assert_eq!(desk.tree(), users);
        assert_eq!(rows(&waiting.rehearse()), ["deleted d/new", "deleted d/old"]);
        desk.user("echo later > d/later");
        waiting.end(apply());
        assert_eq!(desk.user("grep -r '[a-z]' . | sort"), "./d/later:later\n./rows:mine\n");
    }

    fn a_rehearsal_reaches_no_network_no_other_folder_and_no_hook_of_gits(desk) {
        desk.user(&format!("mkdir ../shared; echo a > a; {COMMIT}; rm -r .git/hooks"));
        desk.settings(r#"{ "rehearseCommands": true, "additionalDirectories": [{ "path": "../shared", "commandsWrite": true }] }"#);
        let before = desk.tree();
        let port = desk.place.model.url.split([':', '/']).nth(4).unwrap();
        let line = format!("git add a; touch ../shared/x; echo > /dev/tcp/127.0.0.1/{port}; mkdir .git/hooks; touch .git/hooks/pre-push");
        let mut waiting = Waiting::start(desk, desk.serve(""), &line);
        waiting.answer(json!({ "rehearse": true, "access": "full" }));
        let rehearsal = waiting.result();
        assert_eq!(rehearsal["caveats"], json!(["noNetwork", "confined"]), "{rehearsal}");
        assert_eq!(rehearsal["changes"]["files"][0]["clash"], "protected");
        waiting.end(json!({ "allow": false }));
        assert_eq!(desk.tree() + &desk.user("ls ../shared"), before);
    }

    fn the_setting_rehearses_unasked_and_an_answer_stops_that(desk) {
        desk.settings(r#"{ "rehearseCommands": true }"#);
        let mut waiting = Waiting::start(desk, desk.serve(""), "touch made");
        assert_eq!(rows(&waiting.result()), ["created made"]);
        waiting.end(apply());
        Waiting::start(desk, desk.serve(""), "touch never; sleep 500").end(json!({ "allow": false }));
        assert_eq!(desk.user("ls . ../home/rehearsals"), ".:\nmade\n\n../home/rehearsals:\n");
    }

    fn without_bubblewraps_overlay_a_mount_of_its_own_does_the_same(desk) {
        desk.user("mkdir d; echo a > d/a");
        let mut waiting = Waiting::start(desk, desk.serve(OLD_BUBBLEWRAP), "rm -r d; mkdir d; id -u > d/user");
        assert_eq!(rows(&waiting.rehearse()), ["deleted d/a", "created d/user"]);
        waiting.end(apply());
        assert_eq!(desk.read("d/user").unwrap(), desk.user("id -u"));
    }

    fn where_no_overlay_works_none_is_offered_and_the_doctor_says_why(desk) {
        let neither = format!("{OLD_BUBBLEWRAP}; ln -sf /bin/false ../old/unshare;");
        says(&desk.user(&format!("{neither} belay doctor")), "NO   rehearsal: No overlay could be mounted.");
        let mut waiting = Waiting::start(desk, desk.serve(&neither), "touch x");
        let asked = json!({ "id": waiting.id, "answer": { "rehearse": true } });
        assert_eq!(waiting.client.fails("approval_answer", asked)["code"], "invalid_arguments");
    }

    fn random_commands_end_as_a_real_run_does_or_the_dialog_has_warned(desk) {
        let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
        let (cases, mut compared) = (number("BELAY_FAULT_CASES").unwrap_or(16), 0);
        for seed in (number("BELAY_SEED").unwrap_or(1)..).take(cases as usize) {
            let line = random_line(&mut Rng::with_seed(seed));
            println!("BELAY_SEED={seed}: {line}");
            let fresh = format!("find . -mindepth 1 -delete; {TREE}; sleep 0.03");
            desk.user(&format!("{fresh}; set +e; {{ {line}; }} 2>/dev/null; true"));
            let real = desk.tree();
            desk.user(&fresh);
            let mut waiting = Waiting::start(desk, desk.serve(""), &line);
            let has_warned = waiting.rehearse()["caveats"] != json!([]);
            waiting.end(apply());
            if !has_warned {
                assert_eq!(desk.tree(), real);
                compared += 1;
            }
        }
        assert!(compared * 3 >= cases, "only {compared} were compared");
    }
}
