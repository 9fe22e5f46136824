//! Each Tauri command is a request of the protocol. Those that need a window are answered here, and all others by
//! the engine of the machine that they are about.

use belay_engine::{Attachment, Error, ErrorCode, Plugin, Result};
use belay_protocol::table::*;
use belay_protocol::{Caller, Connection, HostFolders, Picked};
use belay_remote::Hosts;
use serde::Serialize;
use serde_json::{Value, json};
use tauri::async_runtime::spawn_blocking;
use tauri::ipc::{Channel, Invoke, InvokeBody, JavaScriptChannelId};
use tauri::{Manager, Webview};
use tauri_plugin_notification::NotificationExt;

use crate::{clipboard, dialogs, drops, events, menu, opening, signals};

/// The page that sent a request, and all its arguments, which tell the machine that it is about.
struct Page(Webview, Value);

/// False for a command that the protocol does not have.
pub fn handle(Invoke { message, resolver, .. }: Invoke) -> bool {
    let Some(request) = REQUESTS.iter().find(|request| request.name == message.command()) else { return false };
    let arguments = match message.payload() {
        InvokeBody::Json(arguments) if !arguments.is_null() => arguments.clone(),
        _ => json!({}),
    };
    let webview = message.webview();
    resolver.respond_async(async move {
        if !request.needs_desktop {
            return Ok(webview.state::<Hosts>().answer(request, arguments).await?);
        }
        let page = Page(webview, arguments.clone());
        let caller = page.0.state::<Connection>().caller(request.name, &arguments)?;
        Ok(answer_in(&page, caller, request.name, arguments).await?)
    });
    true
}

impl Page {
    fn hosts(&self) -> &Hosts {
        self.0.state::<Hosts>().inner()
    }

    /// Nothing that a host says opens a file or a program here.
    fn refuse_if_remote(&self, advice: &str) -> Result<()> {
        if self.hosts().is_remote(&self.1) {
            return Err(Error::new(ErrorCode::InvalidArguments, format!("The folder is on another machine. {advice}")));
        }
        Ok(())
    }

    fn channel<T, Sent: Serialize>(&self, channel: belay_protocol::Channel<T>) -> Result<Channel<Sent>> {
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
        events::forward_file_changes(&self.0, caller, &self.1, folders, self.channel(channel)?).await
    }

    async fn fs_open(&self, caller: Caller, FsOpen { path, line }: FsOpen) -> Result<()> {
        self.refuse_if_remote("Open the file in an editor that is connected there.")?;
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
        self.refuse_if_remote("A browser here can't sign it in, so give the server a token in its `headers`.")?;
        opening::in_browser(self.0.app_handle(), &caller.workspace().await?.mcp_sign_in(&server).await?)
    }

    async fn workspace_pick(&self, caller: Caller, _: WorkspacePick) -> Result<Picked> {
        let Some(folder) = dialogs::pick_folder(&self.0.window()).await else { return Ok(Picked { path: None }) };
        let workspace = caller.connection.show(folder).await?;
        self.hosts().note_local_folder();
        Ok(Picked { path: Some(workspace.info().path) })
    }

    async fn plugin_pick(&self, caller: Caller, _: PluginPick) -> Result<Option<Plugin>> {
        let Some(folder) = dialogs::pick_folder(&self.0.window()).await else { return Ok(None) };
        let add = move || caller.engine().add_plugin(&folder.to_string_lossy()).map(Some);
        spawn_blocking(add).await.map_err(Error::internal)?
    }

    async fn chat_export(&self, caller: Caller, ChatExport { format, .. }: ChatExport) -> Result<()> {
        let (title, document) = match self.hosts().export(&self.1).await? {
            Some(remote) => remote,
            None => {
                let chat = caller.chat().await?;
                (chat.title()?, chat.export(format).await?)
            }
        };
        dialogs::export(&self.0.window(), &title, &document, format).await
    }

    async fn clipboard_image(&self, _: Caller, _: ClipboardImage) -> Result<Option<String>> {
        clipboard::image(self.0.app_handle().clone()).await
    }

    async fn clipboard_files(&self, _: Caller, _: ClipboardFiles) -> Result<Vec<Attachment>> {
        self.hosts().attach(&self.1, clipboard::files().await?).await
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

    async fn hosts_subscribe(&self, _: Caller, HostsSubscribe { channel }: HostsSubscribe) -> Result<()> {
        events::forward_hosts(&self.0, self.channel(channel)?).await;
        Ok(())
    }

    async fn host_list(&self, _: Caller, _: HostList) -> Result<Vec<String>> {
        self.hosts().known().await
    }

    async fn host_folders(&self, _: Caller, GetHostFolders { address }: GetHostFolders) -> Result<HostFolders> {
        self.hosts().folders(&address).await
    }

    async fn host_answer(&self, _: Caller, HostAnswer { host, id, text }: HostAnswer) -> Result<()> {
        self.hosts().answer_question(&host, id, text)
    }

    async fn host_connect(&self, _: Caller, HostConnect { host }: HostConnect) -> Result<()> {
        self.hosts().connect(&host).await
    }

    async fn host_disconnect(&self, _: Caller, HostDisconnect { host, forget }: HostDisconnect) -> Result<()> {
        self.hosts().disconnect(&host, forget).await
    }
}
