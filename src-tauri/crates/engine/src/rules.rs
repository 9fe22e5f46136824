//! Answering approvals, and the rules that answers leave behind.

use belay_agent::policy::{Permissions, Rule};
use belay_agent::{Answer, Approval, Rehearsal, Scope, Subject};
use belay_base::{ChatId, Error, ErrorCode, ProjectId, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Engine, Workspace};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct SavedRule {
    pub scope: Scope,
    pub list: RuleList,
    pub rule: Rule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum RuleList {
    Allow,
    Ask,
    Deny,
}

impl Engine {
    /// Answers an approval, once. If what it asks to save can't be saved, the approval stays open.
    pub fn answer(&self, approval_id: &str, answer: Answer) -> Result<()> {
        let bus = &self.0.chats.bus;
        let approval = bus.approval(approval_id)?;
        check_rehearsal(&approval, &answer)?;
        if answer.allow && answer.rehearse != Some(true) {
            let rules = granted_rules(&approval, &answer)?;
            // Nothing that is allowed in the tour holds outside it.
            let is_tour = self.is_tour(approval.workspace.as_ref());
            if let Some(scope) = answer.remember {
                let in_tour = if approval.chat_id.is_some() { Scope::Chat } else { Scope::Workspace };
                self.remember(&approval, if is_tour { in_tour } else { scope }, rules)?;
            }
            if answer.allow_read_only_commands == Some(true) && !is_tour {
                self.edit_settings(|edit| edit.set(&["permissions", "allowReadOnlyCommands"], true))?;
            }
        }
        bus.answer(approval_id, answer)
    }

    fn remember(&self, approval: &Approval, scope: Scope, rules: Vec<Rule>) -> Result<()> {
        if scope != Scope::Chat {
            let project = self.project_of(approval)?;
            let path = settings_path(scope, &project, RuleList::Allow);
            return self.edit_settings(|edit| rules.iter().for_each(|rule| edit.add(&path, rule)));
        }
        let store = &self.0.chats.store;
        let chat_id = &ChatId::from(approval.chat_id.as_deref().ok_or_else(no_chat)?);
        let mut kept = store.rules(chat_id)?;
        kept.retain(|rule| !rules.contains(rule));
        store.set_rules(chat_id, &[kept, rules].concat())
    }

    /// An approval names its checkout, which is open for as long as it waits.
    fn project_of(&self, approval: &Approval) -> Result<ProjectId> {
        if let Some(chat_id) = &approval.chat_id {
            return Ok(self.chat(chat_id)?.place.project);
        }
        let open = self.0.checkouts.all().into_iter().find(|open| *open.checkout.files.root() == *approval.workspace);
        Ok(open.map_or_else(|| approval.workspace.as_str().into(), |open| open.project.clone()))
    }
}

impl Workspace {
    /// The rules in the user's data that hold here, narrowest scope first.
    pub fn rules(&self, chat_id: Option<&str>) -> Result<Vec<SavedRule>> {
        let settings = self.engine.0.settings.read()?;
        let allow = chat_id.map(|id| self.engine.0.chats.store.rules(&id.into())).transpose()?.unwrap_or_default();
        let scopes = [
            (Scope::Chat, Permissions { allow, ..Permissions::default() }),
            (Scope::Workspace, settings.only_in(self.project()).permissions),
            (Scope::Everywhere, settings.permissions),
        ];
        let mut saved = Vec::new();
        for (scope, Permissions { allow, ask, deny, .. }) in scopes {
            for (list, rules) in [(RuleList::Allow, allow), (RuleList::Ask, ask), (RuleList::Deny, deny)] {
                saved.extend(rules.into_iter().map(|rule| SavedRule { scope, list, rule }));
            }
        }
        Ok(saved)
    }

    pub fn remove_rule(&self, chat_id: Option<&str>, saved: &SavedRule) -> Result<()> {
        if saved.scope != Scope::Chat {
            let path = settings_path(saved.scope, self.project(), saved.list);
            return self.engine.edit_settings(|edit| edit.remove_where(&path, |rule: Rule| rule == saved.rule));
        }
        let (store, chat_id) = (&self.engine.0.chats.store, &ChatId::from(chat_id.ok_or_else(no_chat)?));
        let mut kept = store.rules(chat_id)?;
        kept.retain(|rule| *rule != saved.rule);
        store.set_rules(chat_id, &kept)
    }
}

fn check_rehearsal(approval: &Approval, answer: &Answer) -> Result<()> {
    let rehearsal = if let Subject::Command(command) = &approval.subject { command.rehearsal.as_deref() } else { None };
    let message = if answer.rehearse == Some(true) && rehearsal.is_none() {
        "This can't be rehearsed. Allow it or deny it."
    } else if answer.apply == Some(true) && !(answer.allow && matches!(rehearsal, Some(Rehearsal::Done { .. }))) {
        "`apply` needs `allow`, and a rehearsal that is done. Rehearse the command first."
    } else if answer.rehearse == Some(true) {
        return granted_rules(approval, answer).map(drop);
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorCode::InvalidArguments, message))
}

/// The proposed rules at the level that the answer grants, which must be one that was on offer.
fn granted_rules(approval: &Approval, answer: &Answer) -> Result<Vec<Rule>> {
    let rules = approval.proposed_rules.iter().cloned();
    let Subject::Command(command) = &approval.subject else { return Ok(rules.collect()) };
    let access = answer.access.unwrap_or(command.access);
    if !command.access_choices.contains(&access) {
        let message = format!("This command can't be given {access} access now. Choose a level that is on offer.");
        return Err(Error::new(ErrorCode::InvalidArguments, message));
    }
    // A level that was forced, as by a missing sandbox, is not one that the user chose to grant for good.
    Ok(command.rules_by_access.get(&access).cloned().unwrap_or_else(|| rules.collect()))
}

fn settings_path(scope: Scope, project: &ProjectId, list: RuleList) -> Vec<&str> {
    let list = match list {
        RuleList::Allow => "allow",
        RuleList::Ask => "ask",
        RuleList::Deny => "deny",
    };
    match scope {
        Scope::Workspace => vec!["workspaces", project, "permissions", list],
        _ => vec!["permissions", list],
    }
}

fn no_chat() -> Error {
    Error::new(ErrorCode::InvalidArguments, "There is no chat to keep this rule. Choose the workspace or everywhere.")
}
