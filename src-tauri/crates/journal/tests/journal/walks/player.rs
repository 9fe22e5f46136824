//! Plays the agent, a job and the user, at random.

use std::fs;

use belay_journal::{ChangedFile, Choices, Limits, Recording, Selection, UndoOutcome, Undoable};
use belay_workspace::LineKind;

use super::oracle::{Doer, Oracle, check_report};
use crate::site::{Site, choose};

const FOLDERS: [&str; 4] = ["src", "lib", "data", "src/deep"];
const BUDGET: u64 = 64_000;
const BLOB_BYTES: usize = 2_000;

pub struct Player {
    seed: u64,
    random: fastrand::Rng,
    site: Site,
    oracle: Oracle,
    turns: Vec<String>,
    job: Option<Recording>,
    made: usize,
    has_git: bool,
    is_tight: bool,
    log: Vec<String>,
}

impl Player {
    pub fn new(seed: u64) -> Self {
        let (random, site) = (fastrand::Rng::with_seed(seed), Site::new(""));
        let (has_git, is_tight) = (seed.is_multiple_of(3), seed.is_multiple_of(4));
        let (oracle, turns, log) = (Oracle::default(), vec!["1".into()], Vec::new());
        let mut player = Self { seed, random, site, oracle, turns, job: None, made: 0, has_git, is_tight, log };
        if is_tight {
            player.fill_the_budget();
        }
        for path in ["one.txt", "src/two.txt", "data/three.txt"] {
            let text: String = (0..16).map(|_| player.token('u')).collect();
            player.write(path, text);
        }
        player.write(".gitignore", "data/\n");
        if has_git {
            player.site.user("git init -q --template=; git add .; git commit -qm start");
        }
        player.judge(Doer::User, false);
        player
    }

    pub fn step(&mut self) {
        match self.random.u8(..32) {
            0..=6 => self.agent_edits(),
            7..=11 => self.agent_runs(),
            12..=15 => self.user_saves(),
            16 => self.user_runs(),
            17 | 18 => self.job(),
            19..=21 => self.keep(),
            22..=25 => self.revert(),
            26..=28 => self.undo(),
            29 | 30 => self.redo(),
            _ => self.restore(),
        }
    }

    /// Gives how often each rule had something to say.
    pub fn finish(mut self) -> [usize; 4] {
        let from_history = self.oracle.find_all(&self.site);
        let ballast = self.site.journal.versions("ballast").unwrap().len();
        let [_, kept, reverted] = self.oracle.counts;
        [self.check(from_history), kept, reverted, usize::from(self.is_tight && ballast < 29)]
    }

    /// With history that is older than all of the walk, and so is first to give way.
    fn fill_the_budget(&mut self) {
        self.site.journal.set_limits(Limits { budget_bytes: BUDGET, ..Limits::default() });
        for (turn, count) in [("old", 20), ("older", 9)] {
            self.site.turn = turn.into();
            (0..count).for_each(|at| self.blob(&format!("ballast/{turn}{at}")));
            let recording = self.site.begin("rm -r ballast");
            fs::remove_dir_all(self.site.files.root().join("ballast")).unwrap();
            recording.finish().unwrap();
        }
        self.site.turn = "1".into();
    }

    fn agent_edits(&mut self) {
        self.maybe_start_turn();
        let (path, text) = self.rewritten('a');
        if text.is_empty() || self.random.bool() {
            let recording = self.site.begin("write");
            self.write(&path, text);
            recording.finish().unwrap();
        } else {
            self.site.edit(&[(&path, "", &text)]);
        }
        self.judge(Doer::Agent, false);
    }

    fn agent_runs(&mut self) {
        self.maybe_start_turn();
        let (script, carries) = self.script();
        let recording = self.site.begin(&script);
        self.run(&script);
        if self.is_tight {
            self.blob("output");
        }
        recording.finish().unwrap();
        self.judge(Doer::Agent, carries);
    }

    fn user_saves(&mut self) {
        let (path, text) = self.rewritten('u');
        self.write(&path, text);
        self.judge(Doer::User, false);
    }

    fn user_runs(&mut self) {
        let (script, carries) = self.script();
        self.log.push("the user runs:".into());
        self.run(&script);
        self.judge(Doer::User, carries);
    }

    fn job(&mut self) {
        self.log.push(format!("a job, which runs: {}", self.job.is_some()));
        match self.job.take() {
            None => drop(self.job.insert(self.site.begin("serve")).checkpoint().unwrap()),
            Some(job) => {
                let (path, token) = (self.file(), self.token('a'));
                self.write(&path, self.site.read(&path).unwrap_or_default() + &token);
                if self.random.bool() {
                    self.job = Some(job)
                } else {
                    job.finish().unwrap();
                }
            }
        }
        self.judge(Doer::Agent, false);
    }

    fn keep(&mut self) {
        let selection = self.selection();
        let (path, hunk) = self.place(&selection);
        let mut tokens = Vec::new();
        for file in self.site.journal.changes(&selection).unwrap() {
            if path.as_ref().is_none_or(|path| *path == file.path) {
                let hunks = self.site.journal.review(&selection, &file.path).unwrap().diff.hunks.into_iter();
                let lines =
                    hunks.filter(|shown| hunk.as_ref().is_none_or(|id| *id == shown.id)).flat_map(|hunk| hunk.lines);
                tokens.extend(lines.filter(|line| line.kind == LineKind::Added).map(|line| line.text));
            }
        }
        self.log.push(format!("keep {:?} {path:?}: {tokens:?}", selection.turn_ids));
        self.site.journal.keep(&selection, path.as_deref(), hunk.as_deref()).unwrap();
        self.oracle.keep(tokens.into_iter());
        self.judge(Doer::Looking, false);
    }

    fn revert(&mut self) {
        let selection = self.selection();
        let (path, hunk) = self.place(&selection);
        self.log.push(format!("revert {:?} {path:?} {hunk:?}", selection.turn_ids));
        // To revert one hunk of an uncertain file is to choose it.
        let is_chosen = |file: &ChangedFile| {
            hunk.is_some() && Some(&file.path) == path.as_ref() && file.undoable == Undoable::IfChosen
        };
        let insists = self.site.journal.changes(&selection).unwrap().iter().any(is_chosen);
        let outcome = self.site.journal.revert(&selection, path.as_deref(), hunk.as_deref(), None);
        let outcome = self.check(outcome.map_err(|error| error.message));
        self.judge_outcome(if insists { Doer::Insisting } else { Doer::Revert }, &outcome);
    }

    fn undo(&mut self) {
        let (selection, choices) = (self.selection(), self.choices());
        self.log.push(format!("undo {:?} {choices:?}", selection.turn_ids));
        self.site.journal.preview_undo(&selection, &choices).unwrap();
        self.judge(Doer::Looking, false);
        let outcome = self.site.journal.undo(&selection, &choices, None).unwrap();
        self.judge_outcome(if choices == Choices::default() { Doer::Undo } else { Doer::Insisting }, &outcome);
    }

    fn redo(&mut self) {
        let choices = self.choices();
        self.log.push(format!("redo {choices:?}"));
        let outcome = self.site.journal.redo(self.site.chat, &choices, None).unwrap();
        self.judge_outcome(if choices == Choices::default() { Doer::Redo } else { Doer::Insisting }, &outcome);
    }

    fn restore(&mut self) {
        let mut versions = self.site.journal.versions(".").unwrap();
        versions.retain(|version| version.path.ends_with(".txt"));
        let Some(version) = self.random.choice(versions) else { return };
        self.log.push(format!("restore {}", version.path));
        self.site.journal.restore_version(&version.path, &version.version).unwrap();
        self.judge(Doer::Insisting, true);
    }

    /// Tells too whether it may move lines between files, or bring old ones back.
    fn script(&mut self) -> (String, bool) {
        let (file, other, new) = (self.file(), self.file(), self.new_file());
        let [folder, target] = [(); 2].map(|()| self.random.choice(FOLDERS).unwrap());
        let git = [
            "git add -A; git commit -qm next",
            "git checkout -q .",
            "git stash -q",
            "git clean -qfdX",
            "git clean -qfd",
        ];
        match self.random.usize(..if self.has_git { 14 } else { 11 }) {
            0 => (format!("rm {file}"), false),
            1 => (format!("mv {file} {new}"), true),
            2 => (format!("mv {file} {other}"), true),
            3 | 4 => (format!("mv -T {folder} {target}"), false),
            5 => (
                format!("test -d {folder} && test {folder} != {target} && rm -rf {target} && mv -T {folder} {target}"),
                false,
            ),
            6 => (format!("rm -r {folder}"), false),
            7 => (format!("tar cf pack.tar {folder} && rm -r {folder}"), false),
            8 => ("tar xf pack.tar".into(), true),
            9 => (format!("echo {folder}/ > .gitignore"), false),
            10 => (format!("chmod {} {file}", self.random.choice([600, 755]).unwrap()), false),
            _ => (self.random.choice(git).unwrap().into(), true),
        }
    }

    /// A file's path, and its text with up to two places changed.
    fn rewritten(&mut self, who: char) -> (String, String) {
        let path = if self.random.u8(..8) == 0 { self.new_file() } else { self.file() };
        let mut lines: Vec<_> =
            self.site.read(&path).unwrap_or_default().split_inclusive('\n').map(String::from).collect();
        for _ in 0..self.random.usize(1..3) {
            let start = self.random.usize(..=lines.len());
            let end = (start + self.random.usize(..3)).min(lines.len());
            let added: Vec<_> = (0..self.random.usize(usize::from(start == end)..3)).map(|_| self.token(who)).collect();
            lines.splice(start..end, added);
        }
        (path, lines.concat())
    }

    /// A hunk, a file or everything, of what is not kept yet.
    fn place(&mut self, selection: &Selection) -> (Option<String>, Option<String>) {
        let mut files = self.site.journal.changes(selection).unwrap();
        files.retain(|file| !file.kept);
        let Some(file) = self.random.choice(files).filter(|_| self.random.u8(..3) > 0) else { return (None, None) };
        let mut review = self.site.journal.review(selection, &file.path).unwrap();
        review.diff.hunks.retain(|hunk| !review.kept_hunks.contains(&hunk.id));
        (Some(file.path), self.random.choice(review.diff.hunks).filter(|_| self.random.u8(..4) > 0).map(|hunk| hunk.id))
    }

    /// All turns, the last ones, or one.
    fn selection(&mut self) -> Selection {
        let first = self.random.usize(..self.turns.len());
        let range = self.random.choice([0..self.turns.len(), first..self.turns.len(), first..first + 1]).unwrap();
        Selection { chat_id: self.site.chat.into(), turn_ids: self.turns[range].to_vec() }
    }

    fn choices(&mut self) -> Choices {
        let everything = || vec![".".to_owned()];
        match self.random.u8(..8) {
            0 => choose(|it| it.include = everything()),
            1 => choose(|it| (it.include, it.overwrite) = (everything(), everything())),
            _ => Choices::default(),
        }
    }

    fn maybe_start_turn(&mut self) {
        if self.random.bool() {
            self.site.turn = (self.turns.len() + 1).to_string();
            self.turns.push(self.site.turn.clone());
        }
        self.log.push(format!("the agent, in turn {}:", self.site.turn));
    }

    fn file(&mut self) -> String {
        self.random.choice(self.oracle.texts.keys()).cloned().unwrap_or("one.txt".into())
    }

    fn new_file(&mut self) -> String {
        self.made += 1;
        format!("{}/{}.txt", self.random.choice(FOLDERS).unwrap(), self.made)
    }

    fn token(&mut self, who: char) -> String {
        self.made += 1;
        format!("{who}{}\n", self.made)
    }

    fn blob(&mut self, path: &str) {
        let bytes: Vec<_> = (0..BLOB_BYTES).map(|_| self.random.u8(..)).collect();
        self.write(path, bytes);
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.site.files.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// It may well fail, as when the folder that it names is not there.
    fn run(&mut self, script: &str) {
        self.log.push(script.into());
        self.site.user(&format!("({script}) || true"));
    }

    fn judge_outcome(&mut self, doer: Doer, outcome: &UndoOutcome) {
        let skipped: Vec<_> = outcome.skipped.iter().map(|skipped| (&skipped.path, skipped.reason)).collect();
        self.log.push(format!("  skipped {skipped:?}"));
        self.check(check_report(&self.site, &self.oracle.texts, outcome));
        self.judge(doer, doer == Doer::Insisting);
    }

    fn judge(&mut self, doer: Doer, carries: bool) {
        let before = self.oracle.texts.clone();
        let judged = self.oracle.judge(&self.site, doer, carries);
        for path in before.keys().filter(|path| !self.oracle.texts.contains_key(*path)) {
            self.log.push(format!("    {path} is gone"));
        }
        for (path, text) in self.oracle.texts.iter().filter(|(path, text)| before.get(*path) != Some(text)) {
            self.log.push(format!("    {path}: {}", text.replace('\n', " ")));
        }
        self.check(judged);
    }

    fn check<T>(&self, judged: Result<T, String>) -> T {
        judged.unwrap_or_else(|fault| panic!("{}\nseed {}: {fault}", self.log.join("\n"), self.seed))
    }
}
