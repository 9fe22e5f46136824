//! The web tools against loopback servers. A stub stands in for DNS, and leads only to them.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[cfg(unix)]
mod acting;
#[cfg(unix)]
mod browsing;
mod fetching;
mod searching;
mod server;

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, io};

use belay_base::{Error, ErrorCode, Result};
use belay_llm::Part;
use belay_shell::{Access, Shell};
use belay_tools::{Context, Effect, Prepared, Question, Reach, Registry, Running, ToolSource};
use belay_web::{Resolver, Web};
use belay_workspace::FileSystemService;
use parking_lot::Mutex;
use serde_json::Value;
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

struct Desk {
    web: Web,
    context: Context,
    cancel: CancellationToken,
    lookups: Arc<Mutex<Vec<String>>>,
    /// The host of each effect of the last call, with `!` after it if it is private.
    asked: Vec<String>,
    /// The answer to what a running call asks.
    allows: bool,
    #[cfg_attr(not(unix), expect(dead_code))]
    folder: TempDir,
}

impl Desk {
    fn new() -> Self {
        Self::with_idle_limit(Duration::from_secs(3_600))
    }

    fn with_idle_limit(limit: Duration) -> Self {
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
        let lookups = Arc::<Mutex<Vec<String>>>::default();
        let log = lookups.clone();
        let resolver: Resolver = Arc::new(move |name| {
            log.lock().push(name.clone());
            let found = name.ends_with(".test").then(|| vec![[127, 0, 0, 1].into()]);
            Box::pin(async { found.ok_or(io::Error::other("no such name")) })
        });
        let web = Web::new(resolver, limit);
        web.configure(None, None);
        Self { web, context, cancel: CancellationToken::new(), lookups, asked: Vec::new(), allows: true, folder }
    }

    async fn prepare(&self, tool: &str, arguments: Value) -> Result<Prepared> {
        Registry::built_in().with(self.web.offer().await.tools).get(tool)?.prepare(arguments, &self.context).await
    }

    /// The text for the model.
    async fn call(&mut self, tool: &str, arguments: Value) -> Result<String> {
        let prepared = self.prepare(tool, arguments).await?;
        self.run(prepared).await
    }

    async fn run(&mut self, prepared: Prepared) -> Result<String> {
        self.asked = named(&prepared.effect).into_iter().collect();
        let (questions, mut asked) = tokio::sync::mpsc::channel::<Question>(1);
        let (cancel, on_output) = (self.cancel.clone(), Arc::new(|_: &str| {}));
        let running = Running {
            call_id: "call".into(),
            access: Access::Default,
            cancel,
            on_output,
            questions,
            hosts: None,
            ask_user: None,
        };
        let answers = async {
            while let Some((effect, decided)) = asked.recv().await {
                self.asked.extend(named(&effect));
                _ = decided.send(if self.allows { Ok(()) } else { Err(Error::new(ErrorCode::Denied, "Denied.")) });
            }
        };
        let output = tokio::join!(prepared.run(running), answers).0?;
        let Some(Part::Text { text }) = output.content.into_iter().next() else { panic!("a result has no text") };
        Ok(text)
    }
}

fn named(effect: &Effect) -> Option<String> {
    let Effect::Reach(Reach { host, private, .. }) = effect else { return None };
    Some(format!("{host}{}", if *private { "!" } else { "" }))
}

async fn until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(90), "the condition never held");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

#[track_caller]
fn assert_has(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "{part:?} is not in {:?}", text.as_ref());
}
