//! Seeded interleavings of two chats in two journals' hands, jobs, the user, undo and redo.

use std::fs;

use belay_journal::{Choices, Recording};

use crate::site::Site;

const PATHS: [&str; 5] = ["a", "b", "d/c", "d/e/f", "g/h"];
const START: &str = "mkdir -p d/e; for f in a b d/c d/e/f; do seq 12 | sed \"s|^|$f |\" > $f; done";

struct Play {
    random: fastrand::Rng,
    chats: [Site; 2],
    turns: Vec<String>,
    job: Option<Recording>,
    lines: usize,
    /// The user's lines that nobody but undo and redo has had a hand on.
    users: Vec<String>,
}

impl Play {
    fn new(seed: u64) -> Self {
        let first = Site::new(START);
        let mut second = Site::open(&first.folder);
        second.chat = "other";
        Self {
            random: fastrand::Rng::with_seed(seed),
            chats: [first, second],
            turns: Vec::new(),
            job: None,
            lines: 0,
            users: Vec::new(),
        }
    }

    /// A file's path, and its text with one line that is like no other put in or over one.
    fn rewritten(&mut self, who: &str) -> (&'static str, String, String) {
        let path = PATHS[self.random.usize(..PATHS.len())];
        let mut lines: Vec<_> =
            self.chats[0].read(path).unwrap_or_default().lines().map(|line| format!("{line}\n")).collect();
        self.lines += 1;
        let (at, line) = (self.random.usize(..=lines.len()), format!("{who} {};\n", self.lines));
        lines.splice(at..(at + self.random.usize(..2)).min(lines.len()), [line.clone()]);
        (path, lines.concat(), line)
    }

    fn write(&mut self, who: &str) -> String {
        let (path, text, line) = self.rewritten(who);
        let path = self.chats[0].files.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        line
    }

    fn agent(&mut self, chat: usize) {
        self.chats[chat].turn = self.turns.len().to_string();
        self.turns.push(self.chats[chat].turn.clone());
        let path = PATHS[self.random.usize(..PATHS.len())];
        match self.random.u8(..7) {
            0..=2 => {
                let (path, text, _) = self.rewritten("agent");
                self.chats[chat].edit(&[(path, "", &text)]);
            }
            3 | 4 => {
                let recording = self.chats[chat].begin("write");
                self.write("agent");
                recording.finish().unwrap();
            }
            5 => drop(self.chats[chat].command(&format!("rm -rf {}", path.split('/').next().unwrap()))),
            _ => drop(self.chats[chat].command(&format!("chmod 700 {path} || mkdir -p g/empty"))),
        }
    }

    fn text(&self) -> String {
        PATHS.map(|path| self.chats[0].read(path).unwrap_or_default()).concat()
    }

    fn undo(&self, chat: usize, since: usize) -> bool {
        let turns: Vec<_> = self.turns[since..].iter().map(String::as_str).collect();
        self.chats[chat].journal.undo(&self.chats[chat].turns(&turns), &Choices::default(), None).unwrap().is_complete()
    }
}

#[test]
fn undo_and_redo_never_lose_a_users_line() {
    for seed in 0..40 {
        let mut play = Play::new(seed);
        for step in 0..40 {
            let chat = play.random.usize(..2);
            match play.random.u8(..12) {
                0..=3 => play.agent(chat),
                4..=6 => {
                    let line = play.write("user");
                    play.users.push(line);
                }
                7 => match play.job.take() {
                    Some(job) => drop(job.finish().unwrap()),
                    None => drop(play.job.insert(play.chats[chat].begin("job")).checkpoint().unwrap()),
                },
                8 if play.job.is_some() => drop(play.write("job")),
                kind => {
                    let since = play.random.usize(..=play.turns.len());
                    let _ = if kind == 9 { play.chats[chat].redo().is_complete() } else { play.undo(chat, since) };
                    let text = play.text();
                    assert!(play.users.iter().all(|line| text.contains(line)), "seed {seed}, step {step}");
                }
            }
            let text = play.text();
            play.users.retain(|line| text.contains(line));
        }
    }
}

#[test]
fn without_user_edits_undo_restores_each_earlier_tree_exactly() {
    for seed in 0..25 {
        let mut play = Play::new(seed);
        let mut history = Vec::new();
        for _ in 0..15 {
            let chat = play.random.usize(..2);
            history.push((chat, play.chats[0].tree()));
            play.agent(chat);
        }
        let last = play.chats[0].tree();
        let mut undos = Vec::new();
        while let Some((chat, mut wanted)) = history.pop() {
            // Several turns of one chat go in one undo.
            while let Some((_, earlier)) = history.pop_if(|(same, _)| *same == chat) {
                wanted = earlier;
            }
            assert!(play.undo(chat, history.len()), "seed {seed}");
            assert_eq!(play.chats[0].tree(), wanted, "seed {seed}, turn {}", history.len());
            undos.push(chat);
        }
        for chat in undos.into_iter().rev() {
            play.chats[chat].redo();
        }
        assert_eq!(play.chats[0].tree(), last, "seed {seed}");
    }
}
