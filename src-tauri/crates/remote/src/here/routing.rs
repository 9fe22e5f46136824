//! Which machine answers a request of the page.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::Arc;

use belay_base::{Error, ErrorCode, Result, blocking};
use belay_engine::{Attachment, lending};
use belay_protocol::{Declaration, Reply, table};
use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio::time::timeout;

use super::drops;
use super::host::Host;
use super::hosts::{Hosts, PATIENCE};
use super::session::expect;
use crate::address::{is_address, split};
use crate::message::Ask;

/// Lists that hold something of each machine.
const OF_ALL: [&str; 4] = ["approval_list", "chat_list_active", "chat_list_deleted", "chat_search"];
const USING_A_MODEL: [&str; 8] = [
    "chat_send",
    "chat_try_models",
    "chat_enqueue",
    "chat_send_queued",
    "chat_resume",
    "chat_rerun",
    "chat_set_model",
    "git_draft_message",
];
/// After these a loan may be out of date. The last is for settings that were edited by hand.
const CHANGING_A_LOAN: [&str; 8] = [
    "preferences_set",
    "settings_change",
    "account_save",
    "account_remove",
    "model_select",
    "model_set_effort",
    "rule_remove",
    "workspace_visit",
];

/// Tells when the folders that a host watches have changed.
pub struct RemoteWatch(Arc<Notify>);

impl RemoteWatch {
    pub async fn changed(&self) {
        self.0.notified().await;
    }
}

impl Hosts {
    /// Answers any request that needs no desktop, here or on its host.
    pub async fn answer(&self, request: &Declaration, arguments: Value) -> Reply {
        let name = request.name;
        let reply = match name {
            "app_state" if arguments["workspace"].is_null() => self.app_state().await,
            "workspace_set" if let Some(path) = arguments["path"].as_str().filter(|path| is_address(path)) => {
                self.show(path).await.map(|()| json!({ "success": true }))
            }
            "workspace_set" | "tour_start" | "tour_end" => {
                self.answer_here(name, arguments).await.inspect(|_| self.note_local_folder())
            }
            "approval_answer" if let Some((host, _)) = arguments["id"].as_str().and_then(split) => {
                self.host(host)?.request(name, arguments).await
            }
            _ if OF_ALL.contains(&name) => self.answer_for_all(name, arguments).await,
            _ if request.is_for_the_engine() => self.answer_here(name, arguments).await,
            _ => match self.route(&arguments)? {
                Some((host, arguments)) => self.answer_there(&host, name, arguments).await,
                None => self.answer_here(name, arguments).await,
            },
        };
        if CHANGING_A_LOAN.contains(&name) {
            for host in self.all() {
                tokio::spawn(async move { host.renew_loan().await });
            }
        }
        reply
    }

    /// Whether a request with these arguments is about a folder or a chat on another machine.
    pub fn is_remote(&self, arguments: &Value) -> bool {
        !matches!(self.route(arguments), Ok(None))
    }

    /// For `fs_watch`. Each other host stops watching. None if the folder is on this machine.
    /// It does not wait, since a host that is away must not hold up the next folder.
    pub fn watch(&self, arguments: &Value) -> Option<RemoteWatch> {
        for host in self.all() {
            host.watch(json!({ "folders": [] }));
        }
        let Ok(route) = self.route(arguments) else { return Some(RemoteWatch(Arc::default())) };
        let (host, arguments) = route?;
        host.watch(arguments);
        Some(RemoteWatch(host.files_changed.clone()))
    }

    /// For `chat_export`: the title and the document. None if the chat is on this machine.
    pub async fn export(&self, arguments: &Value) -> Result<Option<(String, String)>> {
        let Some((host, mut arguments)) = self.route(arguments)? else { return Ok(None) };
        host.names().out_of(&mut arguments);
        expect(host.session().await?.ask(Ask::Export { arguments }).await?).map(Some)
    }

    /// It reads files anywhere on this machine, so the paths must come from the user.
    pub async fn attach(&self, arguments: &Value, paths: Vec<PathBuf>) -> Result<Vec<Attachment>> {
        match self.route(arguments)? {
            Some((host, arguments)) => Ok(drops::send(&host, arguments, &paths).await),
            None => self.local.caller("clipboard_files", arguments)?.workspace().await?.attach(paths).await,
        }
    }

    /// By the chat, or else the workspace, or else the folder on show. None for this machine.
    fn route(&self, arguments: &Value) -> Result<Option<(Arc<Host>, Value)>> {
        let named = arguments["chatId"].as_str().or(arguments["workspace"].as_str());
        let Some(place) = named.map(String::from).or_else(|| self.shown()) else { return Ok(None) };
        let Some((host, _)) = split(&place) else { return Ok(None) };
        let mut arguments = arguments.clone();
        if named.is_none()
            && let Some(arguments) = arguments.as_object_mut()
        {
            arguments.insert("workspace".into(), place.as_str().into());
        }
        Ok(Some((self.host(host)?, arguments)))
    }

    async fn answer_here(&self, name: &str, arguments: Value) -> Reply {
        table::answer(self.local.caller(name, &arguments)?, name, arguments).await
    }

    async fn answer_there(&self, host: &Host, name: &str, mut arguments: Value) -> Reply {
        match name {
            _ if USING_A_MODEL.contains(&name) => host.request_with_loan(name, arguments).await,
            "job_open_port" => {
                host.request(name, arguments.clone()).await?;
                host.names().out_of(&mut arguments);
                Ok(format!("http://localhost:{}/", host.session().await?.open_port(arguments).await?).into())
            }
            // Keys wait as they would in `ssh`. With some left out, a line could mean something else.
            "terminal_read" | "terminal_write" | "terminal_resize" => {
                host.settled().await;
                host.request(name, arguments).await
            }
            "chat_erase" => {
                let reply = host.request(name, arguments.clone()).await?;
                self.move_drafts(arguments["chatId"].take(), Value::Null).await.map(|()| reply)
            }
            "workspace_relink" => {
                let reply = host.request(name, arguments.clone()).await?;
                self.move_drafts(arguments["old"].take(), arguments["workspace"].take()).await.map(|()| reply)
            }
            _ => host.request(name, arguments).await,
        }
    }

    /// A host that is not connected adds nothing. One that fails to search is named, since nothing else would tell.
    async fn answer_for_all(&self, name: &str, arguments: Value) -> Reply {
        let is_search = name == "chat_search";
        let hosts: Vec<_> = self.all().into_iter().filter(|host| host.is_connected()).collect();
        let limit = if is_search { PATIENCE * 2 } else { PATIENCE };
        let theirs = join_all(hosts.iter().map(|host| timeout(limit, host.request(name, arguments.clone()))));
        let (own, theirs) = tokio::join!(self.answer_here(name, arguments.clone()), theirs);
        let mut all: Vec<Value> = expect(own?)?;
        for (host, list) in hosts.iter().zip(theirs) {
            match list.ok().and_then(|list| list.and_then(expect::<Vec<Value>>).ok()) {
                Some(list) => all.extend(list.into_iter().filter(|item| summary(item)["id"].is_string())),
                None if is_search => {
                    let message = format!("{} could not search its chats. Try again, or disconnect it.", host.label);
                    return Err(Error::new(ErrorCode::HostAway, message));
                }
                None => {}
            }
        }
        if !hosts.is_empty() {
            all.sort_by_key(|item| Reverse(summary(item)["updatedAt"].as_u64()));
        }
        Ok(all.into())
    }

    async fn move_drafts(&self, owner: Value, to: Value) -> Result<()> {
        let engine = self.local.engine.clone();
        let Value::String(owner) = owner else { return Ok(()) };
        if !is_address(&owner) {
            return Ok(());
        }
        blocking(move || lending::move_drafts(&engine, &owner, to.as_str())).await
    }
}

/// A search's hit has it one level down.
fn summary(item: &Value) -> &Value {
    item.get("chat").unwrap_or(item)
}
