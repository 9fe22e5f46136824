//! The window's names for a host's chats, approvals and folders. Each starts with the host, so nothing that a host
//! sends can name something on this machine, or on another host.

use serde_json::Value;

use crate::address::split;

/// Gives the window's names to what a host sent.
pub(super) struct Names<'a>(pub &'a str);

impl Names<'_> {
    pub fn in_reply(&self, request: &str, reply: &mut Value) {
        self.anywhere(reply);
        match request {
            "chat_list" | "chat_list_active" | "chat_list_deleted" => each(reply).for_each(|chat| self.in_owned(chat)),
            "approval_list" => each(reply).for_each(|approval| self.in_owned(approval)),
            "chat_search" => each(reply).filter_map(|hit| hit.get_mut("chat")).for_each(|chat| self.in_owned(chat)),
            "chat_try_models" => each(reply).for_each(|id| self.id(Some(id))),
            "worktree_list" => each(reply).for_each(|worktree| self.folder(worktree.get_mut("path"))),
            "workspace_get" => self.folder(reply.get_mut("path")),
            "app_state" => {
                self.folder(reply.pointer_mut("/workspace/path"));
                let missing = reply.get_mut("missing").into_iter().flat_map(each);
                missing.for_each(|folder| self.folder(folder.get_mut("path")));
            }
            _ => {}
        }
    }

    /// False for one that is no update of a chat or of an approval.
    pub fn in_update(&self, update: &mut Value) -> bool {
        let is_valid = match update["event"]["type"].as_str() {
            Some("approval") => update["event"]["approval"]["id"].is_string(),
            Some("approvalClosed") => true,
            Some(_) => update["chatId"].is_string(),
            None => false,
        };
        self.anywhere(update);
        update.get_mut("chat").into_iter().for_each(|chat| self.in_owned(chat));
        self.folder(update.pointer_mut("/workspace/path"));
        is_valid
    }

    fn anywhere(&self, value: &mut Value) {
        let Some(object) = value.as_object_mut() else { return each(value).for_each(|item| self.anywhere(item)) };
        self.id(object.get_mut("chatId"));
        match object.get("type").and_then(Value::as_str) {
            Some("chat" | "approvalClosed") => self.id(object.get_mut("id")),
            Some("approval") => object.get_mut("approval").into_iter().for_each(|approval| self.in_owned(approval)),
            _ => {}
        }
        // A tool's arguments are the model's own words.
        object.iter_mut().filter(|(key, _)| *key != "arguments").for_each(|(_, inner)| self.anywhere(inner));
    }

    /// In a chat's summary or an approval.
    fn in_owned(&self, value: &mut Value) {
        self.id(value.get_mut("id"));
        self.folder(value.get_mut("workspace"));
        self.folder(value.get_mut("checkout"));
    }

    fn id(&self, value: Option<&mut Value>) {
        rewrite(value, |id| format!("{}#{id}", self.0));
    }

    fn folder(&self, value: Option<&mut Value>) {
        rewrite(value, |path| self.address(path));
    }

    pub fn address(&self, path: &str) -> String {
        format!("{}/{}", self.0, path.trim_start_matches('/'))
    }

    /// The other way: gives the host's own names to a request's arguments.
    pub fn out_of(&self, arguments: &mut Value) {
        for place in ["/chatId", "/id", "/workspace", "/checkout", "/old", "/scope/chatId"] {
            let Some(value) = arguments.pointer_mut(place) else { continue };
            match value.as_str().and_then(split) {
                Some((host, own)) if host == self.0 => *value = own.strip_prefix('#').unwrap_or(own).into(),
                // The page names the folder on show with each request, also for a chat that is elsewhere.
                _ if ["/workspace", "/checkout"].contains(&place) => *value = Value::Null,
                _ => {}
            }
        }
    }
}

fn rewrite(value: Option<&mut Value>, name: impl FnOnce(&str) -> String) {
    if let Some(value) = value.filter(|value| !value.is_null()) {
        *value = name(value.as_str().unwrap_or_default()).into();
    }
}

fn each(list: &mut Value) -> impl Iterator<Item = &mut Value> {
    list.as_array_mut().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Names;

    const BOX: Names = Names("ssh://box");

    #[test]
    fn a_host_can_name_nothing_but_its_own() {
        let mut update = json!({
            "chatId": ["a local id"],
            "event": { "type": "approval", "approval": { "id": "1", "chatId": "ssh://other#2", "workspace": ".other/x" } },
            "chat": { "id": 7, "workspace": "/home/me", "checkout": "@other/y" },
            "workspace": { "path": ":22/z" },
        });
        assert!(BOX.in_update(&mut update));
        let approval =
            json!({ "id": "ssh://box#1", "chatId": "ssh://box#ssh://other#2", "workspace": "ssh://box/.other/x" });
        let expected = json!({
            "chatId": "ssh://box#",
            "event": { "type": "approval", "approval": approval },
            "chat": { "id": "ssh://box#", "workspace": "ssh://box/home/me", "checkout": "ssh://box/@other/y" },
            "workspace": { "path": "ssh://box/:22/z" },
        });
        assert_eq!(update, expected);
        for mut update in [json!(1), json!({ "chatId": null, "event": { "type": "text" } }), json!({ "chatId": "1" })] {
            assert!(!BOX.in_update(&mut update));
        }
    }

    #[test]
    fn a_tools_arguments_stay_as_the_model_wrote_them() {
        let event = json!({ "type": "toolCall", "id": "c", "arguments": { "chatId": "x", "type": "chat", "id": "y" } });
        let mut transcript = json!({ "events": [event] });
        BOX.in_reply("chat_open", &mut transcript);
        assert_eq!(transcript["events"][0], event);
    }

    #[test]
    fn a_host_gets_its_own_names_and_none_of_another_machines_folders() {
        let mut arguments = json!({ "chatId": "ssh://box#1", "workspace": "/home/me", "text": "ssh://box/a" });
        BOX.out_of(&mut arguments);
        assert_eq!(arguments, json!({ "chatId": "1", "workspace": null, "text": "ssh://box/a" }));
    }
}
