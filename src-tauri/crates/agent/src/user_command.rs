//! A command that the user runs outside any chat. It takes the same gate as the model's.

use std::sync::Arc;

use belay_base::{Error, Result};
use belay_journal::Author;
use belay_shell::Captured;
use belay_tools::{CommandPlan, EXECUTE_COMMAND, Effect};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::bus::Bus;
use crate::checkout::Checkout;
use crate::gate::{Gate, GateRequest, Performed, Unlogged};
use crate::host_gate::HostGate;
use crate::policy::{Mode, Permissions};
use crate::rehearsal::Rehearsing;

pub async fn run_for_user(
    plan: CommandPlan,
    checkout: &Arc<Checkout>,
    permissions: Permissions,
    bus: &Arc<Bus>,
    cancel: &CancellationToken,
) -> Result<Captured> {
    let (plan, hosts) = (Arc::new(plan), HostGate::of_user(checkout, bus, permissions.clone()));
    let effect = Effect::Command(plan.clone());
    let gate = Gate {
        checkout,
        bus,
        chat_id: None,
        turn_id: None,
        task: None,
        mode: Mode::Ask,
        permissions,
        rehearsing: Rehearsing::Never,
        observer: &Unlogged,
        cancel,
    };
    let request =
        GateRequest { tool: EXECUTE_COMMAND, arguments: &Value::Null, effect: &effect, approved: None, by_hook: None };
    let run = |access, _| async move {
        Ok((plan.capture(&checkout.shell, &checkout.files, access, hosts, cancel.clone()).await?, None))
    };
    match gate.perform(request, Author::user(), run).await? {
        Performed::Ran(recorded) => recorded.outcome,
        Performed::Applied(_) => Err(Error::internal("a command of the user's was rehearsed")),
        Performed::Denied(error) => Err(Error::new(error.code, "The command was denied, and did not run.")),
    }
}
