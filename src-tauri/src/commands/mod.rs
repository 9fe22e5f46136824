//! The Tauri commands. Each hands its arguments to the engine, and its result or failure back.

mod accounts;
mod changes;
mod chats;
mod clipboard;
mod composer;
mod extensions;
mod files;
mod history;
mod mcp;
mod settings;
mod shelf;
mod workspace;

use belay_engine::Result;
pub use composer::Composer;
pub use files::Watcher;
use serde::Serialize;
use tauri::ipc::Invoke;

type Engine<'a> = tauri::State<'a, belay_engine::Engine>;

pub fn handler() -> impl Fn(Invoke) -> bool + Send + Sync {
    tauri::generate_handler![
        crate::desktop::desktop_subscribe,
        crate::desktop::notify,
        crate::desktop::quit_answer,
        crate::menu::menu_set,
        crate::events::events_subscribe,
        clipboard::clipboard_image,
        files::fs_read_file,
        files::fs_write_file,
        files::fs_list_files,
        files::fs_exists,
        files::fs_mkdir,
        files::fs_read_image,
        files::fs_encoding_get,
        files::fs_encoding_set,
        files::fs_default_encoding_set,
        files::fs_watch,
        files::fs_open,
        composer::mention_index,
        composer::mention_find,
        composer::drops_subscribe,
        composer::clipboard_files,
        workspace::exec_command,
        workspace::workspace_get,
        workspace::workspace_set,
        workspace::workspace_pick,
        workspace::app_state,
        workspace::link_open,
        workspace::job_list,
        workspace::job_read,
        workspace::job_stop,
        chats::chat_list,
        chats::chat_open,
        chats::chat_send,
        chats::chat_enqueue,
        chats::chat_dequeue,
        chats::chat_send_queued,
        chats::chat_page,
        chats::chat_totals,
        chats::chat_stop,
        chats::chat_set_mode,
        chats::chat_rerun,
        chats::approval_list,
        chats::approval_answer,
        shelf::chat_list_active,
        shelf::chat_list_deleted,
        shelf::chat_search,
        shelf::chat_rename,
        shelf::chat_set_pinned,
        shelf::chat_set_unread,
        shelf::chat_set_deleted,
        shelf::chat_erase,
        shelf::chat_export,
        shelf::workspace_relink,
        shelf::tour_start,
        shelf::tour_end,
        changes::changes_list,
        changes::changes_review,
        changes::changes_keep,
        changes::changes_revert,
        changes::undo_preview,
        changes::undo_apply,
        changes::redo_preview,
        changes::redo_review,
        changes::undo_redo,
        changes::chat_rewind,
        changes::chat_branches,
        changes::chat_open_branch,
        changes::journal_status,
        history::history_files,
        history::history_list,
        history::history_review,
        history::history_restore,
        history::undo_budget_preview,
        settings::preferences_get,
        settings::preferences_set,
        settings::logs_open,
        settings::zoom_set,
        settings::rule_list,
        settings::rule_remove,
        settings::directory_list,
        settings::directory_add,
        settings::directory_remove,
        extensions::trust_get,
        extensions::trust_set,
        extensions::skill_list,
        extensions::slash_command_list,
        extensions::plugin_list,
        extensions::plugin_pick,
        extensions::plugin_set_enabled,
        extensions::plugin_remove,
        extensions::web_get,
        extensions::web_set,
        extensions::telemetry_get,
        extensions::telemetry_set,
        extensions::chat_stats,
        mcp::mcp_list,
        mcp::mcp_log,
        mcp::mcp_add,
        mcp::mcp_remove,
        mcp::mcp_restart,
        mcp::mcp_set_enabled,
        mcp::mcp_set_tool_enabled,
        mcp::mcp_sign_in,
        mcp::mcp_sign_out,
        mcp::mcp_resources,
        mcp::mcp_prompts,
        accounts::provider_list,
        accounts::account_list,
        accounts::account_save,
        accounts::account_remove,
        accounts::account_test,
        accounts::model_list,
        accounts::model_select,
        accounts::local_servers,
    ]
}

#[derive(Serialize)]
struct Success {
    success: bool,
}

fn success<T>(outcome: Result<T>) -> Result<Success> {
    outcome.map(|_| Success { success: true })
}
