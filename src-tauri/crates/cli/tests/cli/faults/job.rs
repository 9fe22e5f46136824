//! What the model does in one chat of the campaign: each kind of change once, in a random order, in its own folder.

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;
use serde_json::json;

use crate::model::{Step, call, command, read, replace};
use crate::place::Place;

pub struct Job {
    pub prompt: &'static str,
    pub steps: Vec<Step>,
    /// By path: the text before the job and after it.
    pub files: BTreeMap<String, [Option<String>; 2]>,
    folder: &'static str,
}

impl Job {
    pub fn new(folder: &'static str, prompt: &'static str, random: &mut Rng) -> Self {
        let at = |name: &str| format!("{folder}/{name}");
        let mut text = |end: &str| -> String {
            let lines = (0..random.usize(1..2_000)).map(|line| format!("{line} mine é {:x}{end}", random.u64(..)));
            [format!("limit = 1{end}")].into_iter().chain(lines).collect()
        };
        let (mut files, mut groups) = (BTreeMap::new(), Vec::new());
        let mut expect = |name: &str, before: Option<&str>, after: Option<&str>| {
            files.insert(at(name), [before, after].map(|text| text.map(String::from)));
        };
        // `linked` gets a second name, and so is written in place.
        for (name, end) in [("plain", "\n"), ("crlf", "\r\n"), ("linked", "\n")] {
            let (before, longer) = (text(end), format!("limit = {}", "2".repeat(5_000)));
            expect(name, Some(&before), Some(&before.replace("limit = 1", &longer)));
            groups.push(vec![read(&at(name)), replace(&at(name), "limit = 1", &longer)]);
        }
        let [new, appended, emptied, moved, removed] = [(); 5].map(|()| text("\n"));
        expect("deep/new", None, Some(&new));
        groups.push(vec![call("write_file", json!({ "path": at("deep/new"), "content": new }))]);
        expect("appended", Some(&appended), Some(&format!("{appended}more\n")));
        expect("emptied", Some(&emptied), Some(""));
        expect("from", Some(&moved), None);
        expect("to", None, Some(&moved));
        expect("removed", Some(&removed), None);
        let lines = ["echo more >> appended", ": > emptied; sleep 0.05", "mv from to", "rm removed"];
        groups.extend(lines.map(|line| vec![command(&format!("cd {folder} || exit; {line}"))]));
        // Two processes that outlast the turn unless Belay ends them. The second leaves its process group.
        groups.push(vec![command("sleep 600 & setsid sleep 600 &")]);
        random.shuffle(&mut groups);
        Self { prompt, steps: groups.concat(), files, folder }
    }

    pub fn write_files(&self, place: &Place) {
        let folder = place.path(self.folder);
        fs::create_dir_all(&folder).unwrap();
        for (path, [before, _]) in &self.files {
            before.iter().for_each(|text| fs::write(place.path(path), text).unwrap());
        }
        fs::create_dir_all(place.path(".git")).unwrap();
        fs::hard_link(folder.join("linked"), place.path(".git").join(self.folder)).unwrap();
    }

    pub fn assert_done(&self, place: &Place) {
        for (path, [_, after]) in &self.files {
            assert!(place.read(path) == *after, "{path} is not as the job should leave it");
        }
    }
}
