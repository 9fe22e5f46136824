//! The real `belay` program, in scratch folders, against the scripted model.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use crate::model::{Model, Step};

pub const BELAY: &str = env!("CARGO_BIN_EXE_belay");
pub const KEY: &str = "sk-dummy-0123456789";

pub struct Place {
    pub model: Model,
    pub folder: TempDir,
}

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Place {
    pub fn new(files: &[(&str, &str)], steps: impl IntoIterator<Item = Step>) -> Self {
        let place = Self { model: Model::start(), folder: tempfile::tempdir().unwrap() };
        fs::create_dir(place.path("")).unwrap();
        files.iter().for_each(|(path, text)| fs::write(place.path(path), text).unwrap());
        place.model.script(steps);
        place
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join("work").join(path)
    }

    pub fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.path(path)).ok()
    }

    pub fn program(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .args(args)
            .current_dir(self.path(""))
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.folder.path());
        command.env("BELAY_HOME", self.folder.path().join("home")).env("BELAY_BASE_URL", &self.model.url);
        command.envs([("BELAY_PROVIDER", "openai-compatible"), ("BELAY_MODEL", "scripted"), ("BELAY_API_KEY", KEY)]);
        command
    }

    pub fn belay(&self, args: &[&str]) -> Ran {
        Ran::from(self.program(BELAY, args).output().unwrap())
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), out, err }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}\n{}", self.out, self.err);
        self
    }

    pub fn json(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

#[track_caller]
pub fn wait_for(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(90), "the condition never held");
        std::thread::sleep(Duration::from_millis(10));
    }
}
