//! Each Tauri command is a request of the protocol. Those that need a window are answered here.

use belay_engine::{Attachment, Error, ErrorCode, Plugin, Result};
use belay_protocol::table::*;
use belay_protocol::{Caller, Connection, Picked};
use serde::Serialize;
use serde_json::json;
use tauri::async_runtime::spawn_blocking;
use tauri::ipc::{Channel, Invoke, InvokeBody, JavaScriptChannelId};
use tauri::{Manager, Webview};
use tauri_plugin_notification::NotificationExt;

use crate::{clipboard, dialogs, drops, events, menu, opening, signals};

/// The page that sent a request.
struct Page(Webview);

/// False for a command that the protocol does not have.
pub fn handle(Invoke { message, resolver, .. }: Invoke) -> bool {
    let Some(request) = REQUESTS.iter().find(|request| request.name == message.command()) else { return false };
    let page = Page(message.webview());
    let arguments = match message.payload() {
        InvokeBody::Json(arguments) if !arguments.is_null() => arguments.clone(),
        _ => json!({}),
    };
    resolver.respond_async(async move {
        let caller = page.0.state::<Connection>().caller(request.name, &arguments)?;
        Ok(answer_in(&page, caller, request.name, arguments).await?)
    });
    true
}

impl Page {
    fn channel<T: Serialize>(&self, channel: belay_protocol::Channel<T>) -> Result<Channel<T>> {
        let wrong = |_| Error::new(ErrorCode::InvalidArguments, "`channel` is no Tauri channel. Pass one.");
        Ok(channel.id.parse::<JavaScriptChannelId>().map_err(wrong)?.channel_on(self.0.clone()))
    }
}

impl Desktop for Page {
    async fn events_subscribe(&self, caller: Caller, EventsSubscribe { channel }: EventsSubscribe) -> Result<()> {
        events::forward_updates(&self.0, caller.engine(), self.channel(channel)?).await;
        Ok(())
    }

    async fn desktop_subscribe(&self, _: Caller, DesktopSubscribe { channel }: DesktopSubscribe) -> Result<()> {
        signals::subscribe(self.0.app_handle(), self.channel(channel)?).await
    }

    async fn drops_subscribe(&self, _: Caller, DropsSubscribe { channel }: DropsSubscribe) -> Result<()> {
        drops::subscribe(&self.0.window(), self.channel(channel)?).await;
        Ok(())
    }

    async fn fs_watch(&self, caller: Caller, FsWatch { folders, channel }: FsWatch) -> Result<()> {
        events::forward_file_changes(&self.0, caller, folders, self.channel(channel)?).await
    }

    async fn fs_open(&self, caller: Caller, FsOpen { path, line }: FsOpen) -> Result<()> {
        let workspace = caller.workspace().await?;
        if workspace.open_in_editor(&path, line).await? {
            return Ok(());
        }
        opening::in_editor(self.0.app_handle(), &workspace.editable(&path).await?)
    }

    async fn link_open(&self, _: Caller, LinkOpen { url }: LinkOpen) -> Result<()> {
        opening::in_browser(self.0.app_handle(), &url)
    }

    async fn logs_open(&self, caller: Caller, _: LogsOpen) -> Result<()> {
        opening::logs(self.0.app_handle(), &caller.engine().logs_folder())
    }

    async fn settings_open(&self, caller: Caller, _: SettingsOpen) -> Result<()> {
        opening::in_editor(self.0.app_handle(), caller.engine().settings_file())
    }

    async fn mcp_sign_in(&self, caller: Caller, McpSignIn { server }: McpSignIn) -> Result<()> {
        opening::in_browser(self.0.app_handle(), &caller.workspace().await?.mcp_sign_in(&server).await?)
    }

    async fn workspace_pick(&self, caller: Caller, _: WorkspacePick) -> Result<Picked> {
        let Some(folder) = dialogs::pick_folder(&self.0.window()).await else { return Ok(Picked { path: None }) };
        Ok(Picked { path: Some(caller.connection.show(folder).await?.info().path) })
    }

    async fn plugin_pick(&self, caller: Caller, _: PluginPick) -> Result<Option<Plugin>> {
        let Some(folder) = dialogs::pick_folder(&self.0.window()).await else { return Ok(None) };
        let add = move || caller.engine().add_plugin(&folder.to_string_lossy()).map(Some);
        spawn_blocking(add).await.map_err(Error::internal)?
    }

    async fn chat_export(&self, caller: Caller, ChatExport { format, .. }: ChatExport) -> Result<()> {
        dialogs::export(&self.0.window(), &caller.chat().await?, format).await
    }

    async fn clipboard_image(&self, _: Caller, _: ClipboardImage) -> Result<Option<String>> {
        clipboard::image(self.0.app_handle().clone()).await
    }

    async fn clipboard_files(&self, caller: Caller, _: ClipboardFiles) -> Result<Vec<Attachment>> {
        caller.workspace().await?.attach(clipboard::files().await?).await
    }

    async fn menu_set(&self, _: Caller, MenuSet { menus }: MenuSet) -> Result<()> {
        menu::set(self.0.app_handle(), &menus)
    }

    /// Linux desktops read `body` as markup, and `title` as text.
    async fn notify(&self, _: Caller, Notify { title, body }: Notify) -> Result<()> {
        if self.0.window().is_focused().unwrap_or(false) {
            return Ok(());
        }
        self.0.notification().builder().title(title).body(body).show().map_err(Error::internal)
    }

    async fn quit_answer(&self, _: Caller, QuitAnswer { quit }: QuitAnswer) -> Result<()> {
        signals::answer_quit(&self.0.window(), quit)
    }

    async fn zoom_set(&self, _: Caller, ZoomSet { factor }: ZoomSet) -> Result<()> {
        self.0.set_zoom(factor.clamp(0.5, 3.0)).map_err(Error::internal)
    }
}
