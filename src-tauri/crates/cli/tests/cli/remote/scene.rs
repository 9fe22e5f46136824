use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use belay_engine::{Engine, Options, Result};
use belay_protocol::table::REQUESTS;
use belay_protocol::{Connection, HostAsks, HostStatus};
use belay_remote::{Hosts, Programs, RemoteUpdates};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::model::Model;

pub const HOST: &str = "via://box";
pub const BELAY: &str = env!("CARGO_BIN_EXE_belay");
const LIMIT: Duration = Duration::from_secs(90);

/// Like a login, it prints some noise first. While the file `down` exists, it fails.
const PREFIX: &str = r#"
cd "$(dirname "$0")"
[ -e down ] && { echo "no route to box" >&2; exit 255; }
echo $$ > connection
printf 'Welcome\\377 to BELAY ready box'
exec env -i HOME="$PWD/there" PATH="$PWD/bin:/usr/bin:/bin" "$@"
"#;

/// Two machines in one folder.
pub struct Scene {
    root: TempDir,
    pub model: Model,
}

pub struct Window {
    pub hosts: Arc<Hosts>,
    pub seen: Vec<Value>,
    updates: RemoteUpdates,
}

impl Scene {
    pub fn new() -> Self {
        let scene = Self::without_belay();
        symlink(BELAY, scene.path("bin/belay")).unwrap();
        scene
    }

    pub fn without_belay() -> Self {
        let scene = Self { root: tempfile::tempdir().unwrap(), model: Model::start() };
        for folder in ["here", "bin", "there/my project"] {
            fs::create_dir_all(scene.path(folder)).unwrap();
        }
        fs::write(scene.path("prefix"), PREFIX).unwrap();
        scene.settings(json!({}));
        scene
    }

    pub fn settings(&self, more: Value) {
        let mut settings = json!({
            "hostCommands": { "box": ["sh", self.path("prefix")] },
            "providers": { "mine": { "provider": "openai-compatible", "baseUrl": self.model.url } },
            "model": { "account": "mine", "model": "m" },
        });
        settings.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        fs::write(self.path("here/settings.json"), settings.to_string()).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.path("there/my project").join(name)
    }

    pub fn address(&self) -> String {
        format!("{HOST}{}", self.path("there/my project").display())
    }

    pub fn program(&self, name: &str, script: &str) -> PathBuf {
        let path = self.path("bin").join(name);
        fs::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
        path
    }

    pub fn window_with(&self, key: Option<&str>, belay: &Path) -> Window {
        let mut options = Options::default();
        (options.home, options.user_home) = (Some(self.path("here")), Some(self.path("here")));
        (options.provider, options.api_key) = (key.map(|_| "mine".into()), key.map(String::from));
        let programs = Programs { askpass: "/bin/false".into(), belay: belay.into() };
        let hosts = Arc::new(Hosts::new(Connection::new(Engine::open(options).unwrap()), programs));
        Window { updates: hosts.updates(), hosts, seen: Vec::new() }
    }

    /// One that shows the remote project.
    pub async fn window(&self, key: Option<&str>) -> Window {
        let window = self.window_with(key, BELAY.as_ref());
        window.open().await.unwrap();
        window
    }

    /// The id of its process.
    pub fn connection(&self) -> String {
        fs::read_to_string(self.path("connection")).unwrap()
    }

    pub fn cut(&self) {
        signal("-KILL", &self.connection());
    }

    pub fn daemon_file(&self, ending: &str) -> Option<PathBuf> {
        let files = fs::read_dir(self.path("there/.local/share/belay/remote")).ok()?;
        files.map(|file| file.unwrap().path()).find(|file| file.extension().is_some_and(|own| own == ending))
    }

    pub fn signal_daemon(&self, name: &str) {
        if let Some(pid) = self.daemon_file("pid").and_then(|file| fs::read_to_string(file).ok()) {
            signal(name, &pid);
        }
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        self.signal_daemon("-KILL");
    }
}

fn signal(name: &str, pid: &str) {
    Command::new("kill").args([name, pid.trim()]).output().unwrap();
}

pub async fn soon<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(LIMIT, work).await.expect("it did not happen")
}

pub async fn until(mut holds: impl FnMut() -> bool) {
    soon(async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    })
    .await;
}

impl Window {
    pub async fn attempt(&self, name: &str, arguments: Value) -> Result<Value> {
        soon(self.hosts.answer(REQUESTS.iter().find(|request| request.name == name).unwrap(), arguments)).await
    }

    pub async fn ask(&self, name: &str, arguments: Value) -> Value {
        self.attempt(name, arguments).await.unwrap()
    }

    pub async fn open(&self) -> Result<Value> {
        self.attempt("workspace_set", json!({ "path": format!("{HOST}/~/my project") })).await
    }

    /// Gives the new chat's id.
    pub async fn send(&self, mode: &str) -> Value {
        self.ask("chat_send", json!({ "text": "Go", "mode": mode })).await["chatId"].take()
    }

    /// The first event of this type that has not been asked for before.
    pub async fn event(&mut self, kind: &str) -> Value {
        loop {
            let is_new = |update: &&mut Value| update["event"]["type"] == kind && update["taken"].is_null();
            if let Some(update) = self.seen.iter_mut().find(is_new) {
                update["taken"] = true.into();
                return update["event"].clone();
            }
            self.seen.extend(soon(self.updates.next_batch()).await.unwrap());
        }
    }

    pub async fn status(&self, holds: impl Fn(&HostStatus) -> bool) -> HostStatus {
        let mut statuses = self.hosts.statuses();
        soon(statuses.wait_for(|all| all.get(HOST).is_some_and(&holds))).await.unwrap()[HOST].clone()
    }

    /// Answers the next question, and gives it.
    pub async fn answer(&self, yes: bool) -> HostAsks {
        let question = self.status(|status| status.question.is_some()).await.question.unwrap();
        self.hosts.answer_question(HOST, question.id, yes.then(String::new)).unwrap();
        question.about
    }
}
