//! The hooks that run for a chat when Belay quits.

use std::sync::Arc;
use std::time::Duration;

use belay_base::{ChatId, new_id};
use serde_json::json;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::hooks::{Farewell, HookEvent, HookPoint, HookRunner, HookSubject, Session};
use crate::policy::Mode;

/// For all of a chat's hooks together.
const LIMIT: Duration = Duration::from_secs(5);

pub(crate) async fn end_session(chat_id: ChatId, session: Arc<Session>) {
    let farewell = session.farewell.lock().take();
    if let Some(Farewell { hooks, checkout, turn_id }) = farewell
        && let Some(checkout) = checkout.upgrade()
    {
        let cancel = CancellationToken::new();
        let stop = cancel.clone();
        let _timer = AbortOnDropHandle::new(tokio::spawn(async move {
            tokio::time::sleep(LIMIT).await;
            stop.cancel();
        }));
        let runner = HookRunner {
            hooks: &hooks,
            checkout: &checkout,
            session: session.clone(),
            chat_id: &chat_id,
            turn_id: &turn_id,
            mode: Mode::default(),
            agent: None,
            cancel: &cancel,
        };
        let (subject, fields) = (HookSubject::Name("other"), json!({ "reason": "other" }));
        let point = HookPoint { event: HookEvent::SessionEnd, subject, fields, call_id: new_id().into() };
        if !runner.run(point, &Arc::default()).await.is_ok_and(|(answer, _)| answer.warnings.is_empty()) {
            tracing::warn!("a SessionEnd hook failed, or was stopped");
        }
    }
    session.end().await;
}
