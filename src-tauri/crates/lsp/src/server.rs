//! One server of a checkout: started on need, started again after a crash, and given up after several.

use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_base::{Error, ErrorCode, Notice, Result, blocking};
use belay_shell::Shell;
use belay_workspace::FileSystemService;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::changes::Surroundings;
use crate::greeting::Heard;
use crate::session::Session;
use crate::{LanguageServerConfig, process};

const MAX_FAILURES: usize = 3;
const HUNG_AFTER: Duration = Duration::from_secs(300);

pub(crate) struct Server {
    pub name: String,
    pub config: LanguageServerConfig,
    pub shell: Arc<Shell>,
    pub files: Arc<FileSystemService>,
    /// Ends it for good.
    pub retired: CancellationToken,
    pub processes: TaskTracker,
    pub state: Mutex<State>,
}

#[derive(Default)]
pub(crate) struct State {
    session: Option<Arc<Session>>,
    /// As they were when the session began.
    surroundings: Surroundings,
    failures: Vec<String>,
    /// Since when it has missed every deadline.
    slow_since: Option<Instant>,
}

impl Server {
    /// It may still be starting.
    pub async fn session(self: &Arc<Self>) -> Result<Arc<Session>> {
        let files = self.files.clone();
        let surroundings = blocking(move || Ok(Surroundings::of(&files))).await?;
        let mut state = self.state.lock();
        if let Some(session) = state.session.take().filter(|session| !session.stop.is_cancelled()) {
            if state.surroundings == surroundings {
                session.note_use();
                return Ok(state.session.insert(session).clone());
            }
            session.stop.cancel();
        }
        if let Some(cause) = state.failures.get(MAX_FAILURES - 1) {
            let message =
                format!("The language server {} has failed {MAX_FAILURES} times, and is off. {cause}", self.name);
            return Err(Error::new(ErrorCode::Io, message));
        }
        let (session, sent) = Session::new(self.files.clone(), self.retired.child_token());
        let (server, running) = (self.clone(), session.clone());
        self.processes.spawn(async move {
            let failure = process::run(&server, &running, sent).await;
            server.state.lock().failures.extend(failure);
            running.end();
        });
        state.surroundings = surroundings;
        Ok(state.session.insert(session).clone())
    }

    /// One that has missed every deadline for long is ended, so that the next question starts it again.
    pub fn note_whether_slow(&self, is_slow: bool) {
        let mut state = self.state.lock();
        state.slow_since = is_slow.then(|| state.slow_since.unwrap_or_else(Instant::now));
        if state.slow_since.take_if(|since| since.elapsed() > HUNG_AFTER).is_some() {
            state.session.iter().for_each(|session| session.stop.cancel());
        }
    }

    pub fn is_slow(&self) -> bool {
        self.state.lock().slow_since.is_some()
    }

    pub fn is_loading(&self) -> bool {
        let is_at_work = |heard: &Heard| heard.is_quiescent == Some(false) || !heard.working_on.is_empty();
        self.state.lock().session.as_ref().is_some_and(|session| is_at_work(&session.heard.borrow()))
    }

    pub fn is_off(&self) -> bool {
        self.state.lock().failures.len() >= MAX_FAILURES
    }

    /// Why its answers may be missing or incomplete, for the model.
    pub fn trouble(&self) -> Option<String> {
        let state = self.state.lock();
        let greeted =
            state.session.as_ref().map(|it| it.heard.borrow()).filter(|it| it.capabilities.is_some() && !it.has_ended);
        Some(match greeted {
            Some(heard) => format!(
                "{} may miss errors, so run the project's own checks. It says: {}",
                self.name,
                heard.complaint.as_ref()?
            ),
            None => format!("{} has failed. {}", self.name, state.failures.last()?),
        })
    }

    pub fn notice(&self) -> Option<Notice> {
        let (server, state) = (self.name.clone(), self.state.lock());
        match state.failures.first() {
            Some(cause) => Some(Notice::LanguageServerFailed { server, cause: cause.clone() }),
            None => state.slow_since.is_some().then_some(Notice::LanguageServerSlow { server }),
        }
    }
}
