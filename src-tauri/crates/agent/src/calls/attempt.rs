//! One call's way through the gate: the hooks, its arguments, then policy and the user.

use std::sync::atomic::Ordering;

use belay_base::{Error, ErrorCode, Result};
use belay_llm::Call;
use belay_tools::{Effect, Seen, text_in};
use serde_json::json;

use super::{Calls, Log, not_run, stopped};
use crate::CallState;
use crate::gate::{Decision, Gate};
use crate::hooks::{HookEvent, Occasion, Permission, Said};
use crate::log::{CallResult, Entry};

impl Calls {
    pub(super) async fn attempt(&self, call: &Call, log: &Log<'_>) -> Result<CallResult> {
        let only_reads = self.only_reads(call);
        if self.errand.cancel.is_cancelled() {
            return Err(stopped());
        }
        let tool = self.tools.all.get(&call.name)?;
        if !only_reads && self.denied.load(Ordering::Relaxed) {
            return Err(not_run("an earlier call of this reply was denied"));
        }
        self.set_state(call, CallState::Validating);
        let (mut before, rewritten) = self.hooks(HookEvent::PreToolUse, call, None, log).await?;
        self.context.ledger.note(&rewritten);
        if let Some(reason) = before.blocked {
            let reason = format!("A hook of the user's blocked this call: {reason}");
            log.lock().append(Entry::Decision {
                call_id: call.id.clone(),
                allowed: false,
                only_reads,
                reason: reason.clone(),
            })?;
            return Err(Error::new(ErrorCode::Denied, reason));
        }
        let changed = before
            .input
            .take()
            .filter(|input| *input != call.arguments)
            .map(|arguments| Call { arguments, ..call.clone() });
        before.context.extend(
            changed.iter().map(|call| format!("A hook of the user's changed the arguments to: {}", call.arguments)),
        );
        let call = changed.as_ref().unwrap_or(call);
        let prepared = tool.prepare(call.arguments.clone(), &self.context);
        let prepared = self.errand.cancel.run_until_cancelled(prepared).await.ok_or_else(stopped)??;

        let mut result = match self.decide(call, &prepared.effect, before.permission.take(), log).await? {
            Decision::Allowed { access, .. } => self.execute(call, prepared, access, log).await?,
            Decision::Refused(error) => return Err(error),
            Decision::Denied(error) => return Ok(CallResult::failed(call, CallState::Cancelled, error)),
        };
        result.add(before, Vec::new());
        // The call has run, so its result stands whatever becomes of these.
        if let Ok((after, rewritten)) = self.hooks(HookEvent::PostToolUse, call, Some(&result), log).await {
            result.add(after, rewritten);
        }
        Ok(result)
    }

    async fn hooks(
        &self,
        event: HookEvent,
        call: &Call,
        result: Option<&CallResult>,
        log: &Log<'_>,
    ) -> Result<(Said, Vec<Seen>)> {
        let fields = || {
            let mut fields = json!({ "tool_name": call.name, "tool_input": call.arguments, "tool_use_id": call.id });
            if let Some(CallResult { result, seen, .. }) = result {
                // A formatter's rewrite of a file that this call wrote must count as the agent's own.
                self.context.ledger.note(seen);
                fields["tool_response"] = json!({ "success": !result.is_error, "text": text_in(&result.content) });
            }
            fields
        };
        let occasion = Occasion { event, subject: Some(&call.name), call_id: &call.id };
        let (mut said, rewritten) = self.errand.run_hooks(occasion, &self.context, fields).await?;
        said.warnings.drain(..).try_for_each(|text| log.lock().append(Entry::Notice { text }))?;
        Ok((said, rewritten))
    }

    pub(super) async fn decide(
        &self,
        call: &Call,
        effect: &Effect,
        by_hook: Option<Permission>,
        log: &Log<'_>,
    ) -> Result<Decision> {
        let on_wait = || self.set_state(call, CallState::Waiting);
        let decision = self.gate(call, by_hook)?.decide(&call.name, &call.arguments, effect, on_wait).await;
        let decision = decision.map_err(|_| stopped())?;
        let (allowed, reason) = match &decision {
            Decision::Allowed { reason, .. } => (true, reason.clone()),
            Decision::Refused(error) | Decision::Denied(error) => (false, error.message.clone()),
        };
        let only_reads = self.only_reads(call);
        log.lock().append(Entry::Decision { call_id: call.id.clone(), allowed, only_reads, reason })?;
        self.denied.fetch_or(matches!(decision, Decision::Denied(_)), Ordering::Relaxed);
        Ok(decision)
    }

    /// Mode and rules are read for each call, since the user can change them in mid-turn.
    fn gate(&self, call: &Call, by_hook: Option<Permission>) -> Result<Gate<'_>> {
        let chat_id = &self.errand.chat_id;
        Ok(Gate {
            site: &self.errand.site,
            bus: &self.errand.bus,
            chat_id: Some(chat_id),
            turn_id: Some(&self.errand.turn_id),
            mode: self.errand.store.mode(chat_id)?,
            allow: [self.errand.store.rules(chat_id)?, self.errand.options.allow.clone()].concat(),
            approved: self.approved.as_ref().filter(|(id, _)| *id == call.id).map(|(_, access)| *access),
            by_hook,
            cancel: &self.errand.cancel,
        })
    }
}
