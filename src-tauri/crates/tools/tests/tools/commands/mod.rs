//! The command tools, with real processes. What the sandbox forbids is tested through the CLI.
#![cfg(unix)]

mod jobs;
mod running;

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_base::Result;
use belay_llm::Part;
use belay_shell::{Access, Shell};
use belay_tools::{CommandRun, Context, Display, Registry, Running};
use belay_workspace::FileSystemService;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

/// Processes are started and ended differently with and without the sandbox.
const LEVELS: [Access; 2] = [Access::Default, Access::Full];
/// Takes a lock that lasts as long as any process that the line goes on to start.
const HOLD: &str = cfg_select! {
    target_os = "linux" => "exec 9>lock; flock 9;",
    _ => r#"exec 9>lock; perl -e 'open my $lock, ">&=9"; flock $lock, 2';"#,
};

struct Desk {
    context: Context,
    access: Access,
    cancel: CancellationToken,
    shown: Arc<Mutex<String>>,
    _folder: TempDir,
}

#[derive(Debug)]
struct Ran {
    text: String,
    is_error: bool,
    run: CommandRun,
}

impl Desk {
    fn new(access: Access) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [root, home] = ["work", "home"].map(|name| folder.path().join(name));
        [&root, &home].iter().try_for_each(fs::create_dir).unwrap();
        let files = Arc::new(FileSystemService::open(&root, &home).unwrap());
        let shell = Arc::new(Shell::new(files.root(), &home, &[]));
        let context = Context {
            chat_id: "chat".into(),
            files,
            shell,
            ledger: Arc::default(),
            max_result_bytes: usize::MAX,
            is_for_a_small_model: false,
        };
        Self { context, access, cancel: CancellationToken::new(), shown: Arc::default(), _folder: folder }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.context.files.root().join(name)
    }

    async fn call(&self, tool: &str, arguments: Value) -> Result<Ran> {
        let prepared = Registry::built_in().get(tool)?.prepare(arguments, &self.context).await?;
        let shown = self.shown.clone();
        let on_output = Arc::new(move |text: &str| shown.lock().push_str(text));
        let running = Running {
            call_id: "call".into(),
            access: self.access,
            cancel: self.cancel.clone(),
            on_output,
            hosts: None,
            ask_user: None,
            questions: tokio::sync::mpsc::channel(1).0,
        };
        let output = prepared.run(running).await?;
        let ([Part::Text { text, .. }], Some(Display::Command(run))) = (output.content.as_slice(), output.display)
        else {
            panic!("not a command's result")
        };
        Ok(Ran { text: text.to_string(), is_error: output.is_error, run })
    }

    async fn execute(&self, arguments: Value) -> Ran {
        self.call("execute_command", arguments).await.unwrap()
    }

    async fn run(&self, command: &str) -> Ran {
        self.execute(json!({ "command": command })).await
    }

    async fn job(&self, action: &str) -> Ran {
        self.call("manage_job", json!({ "id": "1", "action": action })).await.unwrap()
    }

    /// Whether a process that was started after [`HOLD`] is alive.
    fn is_held(&self) -> bool {
        fs::File::open(self.path("lock")).unwrap().try_lock().is_err()
    }
}

async fn until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(40), "the condition never held");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}
