//! The gate for the hosts that sandboxed commands contact. It outlasts a call and its turn, as a job does.

use std::net::IpAddr;
use std::sync::{Arc, Weak};

use async_trait::async_trait;
use belay_base::{ChatId, Error, Result, blocking};
use belay_shell::{Access, Contact, Hosts, REGISTRIES};
use belay_tools::{EXECUTE_COMMAND, Effect, Reach};
use parking_lot::RwLock;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::bus::Bus;
use crate::checkout::Checkout;
use crate::first_times::FirstTimes;
use crate::gate::{Decision, Gate, GateRequest, Unlogged};
use crate::log::Store;
use crate::policy::{Mode, Permissions, Policy, Rule, Verdict};
use crate::rehearsal::Rehearsing;
use crate::turn_context::TurnContext;

/// Noted once any host has been reached.
const ANY_HOST: &str = "a host";

pub(crate) struct HostGate {
    /// The checkout's browsers hold this gate, and must not keep it open.
    checkout: Weak<Checkout>,
    bus: Arc<Bus>,
    /// None for a command that the user ran.
    chat: Option<(ChatId, Arc<Store>)>,
    task: Option<String>,
    permissions: Arc<RwLock<Permissions>>,
    /// The turn's own rules.
    more: Permissions,
    /// Has the hosts that the user has allowed in each chat.
    allowed: Arc<FirstTimes>,
}

impl HostGate {
    pub fn of_turn(turn: &TurnContext) -> Arc<Self> {
        let restrictions = turn.options.extensions.restrictions.clone();
        Arc::new(Self {
            checkout: Arc::downgrade(&turn.checkout),
            bus: turn.bus.clone(),
            chat: Some((turn.chat_id.clone(), turn.store.clone())),
            task: turn.task.clone(),
            permissions: turn.options.permissions.clone(),
            more: Permissions { allow: turn.options.allow.clone(), ..restrictions },
            allowed: turn.first_times.clone(),
        })
    }

    pub fn of_user(checkout: &Arc<Checkout>, bus: &Arc<Bus>, permissions: Permissions) -> Arc<Self> {
        let (checkout, permissions) = (Arc::downgrade(checkout), Arc::new(permissions.into()));
        let (more, allowed) = Default::default();
        Arc::new(Self { checkout, bus: bus.clone(), chat: None, task: None, permissions, more, allowed })
    }

    async fn policy(&self) -> Result<Policy> {
        let (mode, chats_rules) = match self.chat.clone() {
            Some((id, store)) => blocking(move || Ok((store.mode(&id)?, store.rules(&id)?))).await?,
            None => (Mode::Ask, Vec::new()),
        };
        let mut permissions = self.permissions.read().clone();
        permissions.allow.extend(chats_rules);
        permissions.extend(self.more.clone());
        // A rule for the tool as a whole is about what runs, and opens no host.
        for rules in [&mut permissions.allow, &mut permissions.ask, &mut permissions.ask_in_every_mode] {
            rules.retain(|rule| matches!(rule, Rule::Host { .. }));
        }
        Ok(Policy { mode, permissions, sandbox: true, root: Default::default() })
    }

    fn has_allowed(&self, host: &str) -> bool {
        self.allowed.has_happened(&self.owner(), &format!("host {host}"))
    }

    fn note_allowed(&self, host: &str) {
        self.allowed.note(&self.owner(), format!("host {host}"));
    }

    fn owner(&self) -> ChatId {
        self.chat.as_ref().map_or_else(|| "".into(), |(id, _)| id.clone())
    }
}

#[async_trait]
impl Hosts for HostGate {
    async fn allows(&self, host: &str) -> bool {
        let Ok(policy) = self.policy().await else { return false };
        let is_allowed = match policy.judge(EXECUTE_COMMAND, &effect(host, None)).verdict {
            Verdict::Allow => true,
            Verdict::Ask => self.has_allowed(host) && policy.mode != Mode::Plan,
            Verdict::Refuse(_) => false,
        };
        if is_allowed {
            self.note_allowed(ANY_HOST);
        }
        is_allowed
    }

    async fn ask(&self, contact: &Contact, cancel: &CancellationToken) -> Result<()> {
        let checkout = self.checkout.upgrade().ok_or_else(Error::cancelled)?;
        let Policy { mode, permissions, .. } = self.policy().await?;
        let gate = Gate {
            checkout: &checkout,
            bus: &self.bus,
            chat_id: self.chat.as_ref().map(|(id, _)| id),
            turn_id: None,
            task: self.task.as_deref(),
            mode,
            permissions,
            rehearsing: Rehearsing::Never,
            observer: &Unlogged,
            cancel,
        };
        let (arguments, effect) = (json!({ "command": contact.command }), effect(&contact.host, Some(contact)));
        let approved = self.has_allowed(&contact.host).then_some(Access::Default);
        let request =
            GateRequest { tool: EXECUTE_COMMAND, arguments: &arguments, effect: &effect, approved, by_hook: None };
        if let Decision::Refused(error) | Decision::Denied(error) = gate.decide(&request).await? {
            return Err(error);
        }
        self.note_allowed(&contact.host);
        self.note_allowed(ANY_HOST);
        Ok(())
    }

    async fn opens_caches(&self) -> bool {
        let allows = |policy: Policy| {
            let is_allowed = |host: &&str| policy.judge(EXECUTE_COMMAND, &effect(host, None)).verdict == Verdict::Allow;
            policy.mode != Mode::Full && REGISTRIES.iter().any(is_allowed)
        };
        self.has_allowed(ANY_HOST) || self.policy().await.is_ok_and(allows)
    }
}

fn effect(host: &str, contact: Option<&Contact>) -> Effect {
    let private = match host.trim_matches(['[', ']']).parse() {
        Ok(IpAddr::V4(address)) => address.is_private(),
        Ok(IpAddr::V6(address)) => address.is_unique_local(),
        Err(_) => false,
    };
    Effect::Reach(Reach {
        url: contact.map_or(host.into(), |contact| format!("{host}:{}", contact.port)),
        host: host.into(),
        private,
        is_chats_own: false,
        command: contact.map(|contact| contact.command.clone()),
    })
}
