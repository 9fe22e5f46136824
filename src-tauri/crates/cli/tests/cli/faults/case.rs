//! One case of the campaign, and what must hold after its fault.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::thread::sleep;
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::job::Job;
use crate::place::{BELAY, Place, wait_for};

const CHATS: [(&str, &str); 2] = [("north", "Tidy the north."), ("south", "Tidy the south.")];

pub struct Case {
    pub place: Place,
    pub random: Rng,
    pub jobs: Vec<Job>,
}

pub fn campaign(usual_cases: u64, run: impl Fn(Case)) {
    campaign_in(|_, _| {}, usual_cases, run);
}

/// `prepare` gets the workspace and the home while they are empty.
pub fn campaign_in(prepare: impl Fn(&Path, &Path), usual_cases: u64, run: impl Fn(Case)) {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    for seed in (number("BELAY_SEED").unwrap_or(1)..).take(number("BELAY_FAULT_CASES").unwrap_or(usual_cases) as usize)
    {
        println!("BELAY_SEED={seed}");
        let mut case = Case { place: Place::new(&[], []), random: Rng::with_seed(seed), jobs: Vec::new() };
        fs::create_dir(case.home()).unwrap();
        prepare(&case.place.path(""), &case.home());
        case.add_job();
        run(case);
    }
}

impl Case {
    pub fn home(&self) -> PathBuf {
        self.place.folder.path().join("home")
    }

    pub fn add_job(&mut self) {
        let (folder, prompt) = CHATS[self.jobs.len()];
        let job = Job::new(folder, prompt, &mut self.random);
        job.write_files(&self.place);
        self.jobs.push(job);
    }

    pub fn start(&self, job: usize) -> Child {
        let Job { prompt, steps, .. } = &self.jobs[job];
        self.place.model.manner.lock().unwrap().side_scripts.push((prompt, steps.clone().into()));
        self.place
            .program(BELAY, &["run", "--mode", "full", prompt, "--workspace"])
            .arg(self.place.path(""))
            .spawn()
            .unwrap()
    }

    /// Some way into a random step of the first job, or into the start. Short waits are as likely as long ones.
    pub fn wait_for_a_random_moment(&mut self, child: &mut Child) {
        let (steps_left, started) = (self.random.usize(..=self.jobs[0].steps.len()), Instant::now());
        let is_there = || self.place.model.manner.lock().unwrap().side_scripts[0].1.len() <= steps_left;
        while !is_there() && child.try_wait().unwrap().is_none() {
            assert!(started.elapsed() < Duration::from_secs(120), "the step never came");
            sleep(Duration::from_micros(300));
        }
        sleep(Duration::from_millis(1).mul_f64(100_f64.powf(self.random.f64())));
    }

    /// No process is left, each chat goes on, and undo brings back every byte that the user had.
    pub fn check(&mut self) {
        self.assert_no_process_is_left();
        let place = &self.place;
        place.model.manner.lock().unwrap().side_scripts.clear();
        fs::write(place.path("notes"), "written after the fault\n").unwrap();
        let (listed, asked) = (place.belay(&["chats", "--json"]).exits(0).json(), place.model.requests());
        let mut chats = Vec::new();
        for job in &self.jobs {
            // Before its first request, a chat may not have been stored.
            let was_heard = asked.iter().any(|request| request["messages"][1]["content"] == job.prompt);
            let Some(chat) = listed.iter().find(|chat| chat["title"] == job.prompt) else {
                assert!(!was_heard, "the chat is gone");
                continue;
            };
            let id = chat["id"].as_str().unwrap();
            assert_eq!(place.belay(&["run", "--mode", "full", "--chat", id, "Go on."]).exits(0).out, "Done.\n");
            let said = place.model.said("user").join("\n");
            assert!(said.contains("Go on.") && (said.contains(job.prompt) || !was_heard), "{said}");
            chats.push(id);
        }

        let files = || self.jobs.iter().flat_map(|job| &job.files);
        // A command that is killed, or meets a full disk, may stop halfway. Belay's own writes may not.
        for (path, versions) in files().filter(|(path, _)| !path.ends_with("appended")) {
            assert!(versions.contains(&place.read(path)), "{path} is garbled");
        }
        // Where two commands overlapped, one file's change may be split between their chats.
        for id in chats.iter().cycle().take(chats.len().pow(2)) {
            let changed = place.belay(&["changes", "--chat", id, "--json"]).json();
            let listed = files().filter(|(path, _)| changed.iter().any(|file| file["path"] == **path));
            let uncertain = listed.flat_map(|(path, _)| ["--include", path]);
            let ran =
                place.belay(&["undo", "--chat", id, "--turn", "1"].into_iter().chain(uncertain).collect::<Vec<_>>());
            println!("{}{}", ran.out, ran.err);
        }
        for (path, [before, _]) in files() {
            assert!(place.read(path) == *before, "{path} is not as the user had it");
        }
        assert_eq!(place.read("notes").unwrap(), "written after the fault\n");
        let journals = fs::read_dir(self.home().join("journal")).unwrap();
        for path in
            journals.map(|folder| folder.unwrap().path().join("journal.db")).chain([self.home().join("chats.db")])
        {
            let database = rusqlite::Connection::open(path).unwrap();
            assert_eq!(database.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
        }
        self.assert_no_process_is_left();
    }

    /// Whatever Belay starts has this case's folder as its `HOME`.
    fn assert_no_process_is_left(&self) {
        let home = format!("HOME={}", self.place.folder.path().display());
        let is_ours = |process: fs::DirEntry| {
            let variables = fs::read(process.path().join("environ")).unwrap_or_default();
            variables.split(|byte| *byte == 0).any(|variable| variable == home.as_bytes())
        };
        wait_for(|| !fs::read_dir("/proc").unwrap().flatten().any(is_ours));
    }
}
