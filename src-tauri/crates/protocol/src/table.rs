//! Every request, with its arguments and its result, and what a client hears unasked.
//!
//! An entry reads `how name(Target, Arguments { .. }) -> Result`. Its handler is the function of that name in
//! `handlers`, which gets the target and the arguments. A `blocking` handler runs off the async threads.
//!
//! The target says what else a request takes: a `Workspace` is named by `workspace` and perhaps `checkout`, and a
//! `Chat` by `chatId`. A `Caller` finds either one itself, if it needs it.
//!
//! What was released keeps its name, its arguments and its result. A new argument is optional.

use belay_engine::{
    Access, Account, AccountInfo, Answer, AppState, Approval, Attachment, BudgetPreview, Changes, Chat, ChatBranch,
    ChatHit, ChatSummary, Choices, CommandOutput, CommitPart, Committed, Draft, Engine, Event, ExportFormat,
    FileEncoding, FileProblems, FileReview, FileVersion, Finding, Found, GitStatus, HistoryFile, InForce, JobInfo,
    JobOutput, JournalStatus, McpPrompt, McpResource, McpServer, Merge, Mode, ModelChoice, ModelInfo, Page, Plugin,
    Preferences, Provider, ProviderInfo, Removal, Review, ReviewScope, SavedRule, SettingChange, SkillInfo,
    SlashCommand, Span, Stats, TakeOver, TelemetrySettings, TerminalInfo, Transcript, Trust, UndoOutcome, UndoPreview,
    WebInfo, WebSettings, Workspace, Worktree, WriteProgress,
};

use crate::channel::Channel;
use crate::connection::Caller;
use crate::hosts::{HostFolders, HostStatus};
use crate::replies::{
    Existence, FileContent, FileList, ImageUrl, MenuEntry, Picked, Sent, Signal, Success, TerminalText,
};
use crate::request::protocol;
use crate::updates::Update;

protocol! {
    events: Update;

    engine {
        // The user's own hands in a workspace.
        /// Text in any encoding, up to 10 MB.
        async fs_read_file(Workspace, FsReadFile { path: String }) -> FileContent;
        async fs_write_file(Workspace, FsWriteFile { path: String, content: String }) -> Success;
        async fs_list_files(Workspace, FsListFiles { path: String, pattern: Option<String> }) -> FileList;
        async fs_exists(Workspace, FsExists { path: String }) -> Existence;
        async fs_mkdir(Workspace, FsMkdir { path: String }) -> Success;
        async fs_read_image(Workspace, FsReadImage { path: String }) -> ImageUrl;
        /// What a language server finds in the file as it is now.
        async fs_problems(Workspace, FsProblems { path: String }) -> FileProblems;
        async fs_encoding_get(Workspace, FsEncodingGet { path: String }) -> FileEncoding;
        blocking fs_encoding_set(Workspace, FsEncodingSet { path: String, encoding: Option<String> }) -> ();
        blocking fs_default_encoding_set(Workspace, FsDefaultEncodingSet { encoding: Option<String> }) -> ();
        /// Walks the workspace again. Meanwhile `mention_find` answers from the last walk.
        async mention_index(Caller, MentionIndex {}) -> ();
        /// Null unless the last `mention_index` has walked this workspace.
        async mention_find(Caller, MentionFind { query: String }) -> Option<Vec<String>>;
        async exec_command(Workspace, ExecCommand { command: String, cwd: Option<String> }) -> CommandOutput;
        blocking job_list(Workspace, JobList {}) -> Vec<JobInfo>;
        blocking job_read(Workspace, JobRead { id: String }) -> JobOutput;
        async job_stop(Workspace, JobStop { id: String }) -> ();
        /// The address at which this machine reaches a port of the job, for as long as that runs.
        async job_open_port(Workspace, JobOpenPort { id: String, port: u16 }) -> String;

        // Workspaces.
        async app_state(Caller, GetAppState {}) -> AppState;
        async workspace_get(Caller, WorkspaceGet {}) -> Picked;
        /// Makes it the workspace of this client's requests that name none.
        async workspace_set(Caller, WorkspaceSet { path: String }) -> Success;
        /// For when the user comes back to it: takes in settings that were edited by hand.
        async workspace_visit(Workspace, WorkspaceVisit {}) -> ();
        /// Gives the workspace what belonged to the folder that was at `old`.
        async workspace_relink(Workspace, WorkspaceRelink { old: String }) -> ();
        async tour_start(Caller, TourStart {}) -> ();
        async tour_end(Caller, TourEnd {}) -> ();

        // Turns.
        /// Without a `chatId`, it starts a chat in the workspace. `model` and `effort` become the chat's own.
        /// Without a `mode`, the turn runs in `defaultMode`. With `worktree`, a new chat gets one of its own.
        async chat_send(Caller, ChatSend {
            chat_id: Option<String>,
            text: String,
            mode: Option<Mode>,
            images: Option<Vec<String>>,
            model: Option<ModelChoice>,
            effort: Option<String>,
            worktree: Option<bool>,
        }) -> Sent;
        async chat_open(Chat, ChatOpen { paged: Option<bool> }) -> Transcript;
        async chat_page(Chat, ChatPage { end: i64 }) -> Page;
        async chat_totals(Chat, ChatTotals { end: i64 }) -> Vec<Event>;
        async chat_enqueue(Chat, ChatEnqueue { text: String, steers: bool, images: Option<Vec<String>> }) -> ();
        /// Sends the message `id` and leaves the others parked, or without one sends all.
        async chat_send_queued(Chat, ChatSendQueued { id: Option<String> }) -> ();
        /// Goes on from a turn that ended early, with no word from the user.
        async chat_resume(Chat, ChatResume {}) -> ();
        blocking chat_dequeue(Chat, ChatDequeue { id: String }) -> ();
        blocking chat_stop(Chat, ChatStop {}) -> ();
        blocking chat_set_mode(Chat, ChatSetMode { mode: Mode }) -> ();
        /// What is left out follows the settings.
        blocking chat_set_model(Chat, ChatSetModel { model: Option<ModelChoice>, effort: Option<String> }) -> ();
        async chat_rerun(Chat, ChatRerun { call_id: String, access: Access }) -> ();
        blocking approval_list(Engine, ApprovalList {}) -> Vec<Approval>;
        blocking approval_answer(Engine, ApprovalAnswer { id: String, answer: Answer }) -> ();
        blocking draft_list(Engine, DraftList {}) -> Vec<Draft>;
        /// An empty `text` removes it.
        blocking draft_set(Engine, DraftSet { owner: String, field: String, text: String }) -> ();

        // The list of chats.
        blocking chat_list(Workspace, ChatList {}) -> Vec<ChatSummary>;
        blocking chat_list_active(Engine, ChatListActive {}) -> Vec<ChatSummary>;
        blocking chat_list_deleted(Engine, ChatListDeleted {}) -> Vec<ChatSummary>;
        async chat_search(Engine, ChatSearch { query: String }) -> Vec<ChatHit>;
        blocking chat_rename(Chat, ChatRename { title: String }) -> ();
        blocking chat_set_pinned(Chat, ChatSetPinned { pinned: bool }) -> ();
        blocking chat_set_unread(Chat, ChatSetUnread { unread: bool }) -> ();
        blocking chat_set_deleted(Chat, ChatSetDeleted { deleted: bool }) -> ();
        async chat_erase(Chat, ChatErase {}) -> ();
        /// Those of its workspace, and then its own that have ended, also before a restart.
        async chat_jobs(Chat, ChatJobs {}) -> Vec<JobInfo>;
        async chat_stats(Chat, ChatStats {}) -> Stats;

        // Changes, undo and history.
        async changes_list(Chat, ChangesList { span: Span }) -> Changes;
        async changes_review(Chat, ChangesReview { span: Span, path: String }) -> FileReview;
        async changes_keep(Chat, ChangesKeep { span: Span, path: Option<String>, hunk: Option<String> }) -> ();
        async changes_revert(Chat, ChangesRevert {
            span: Span,
            path: Option<String>,
            hunk: Option<String>,
        }) -> UndoOutcome;
        async undo_preview(Chat, PreviewUndo { span: Span, choices: Option<Choices> }) -> UndoPreview;
        async undo_apply(Chat, UndoApply { span: Span, choices: Option<Choices> }) -> UndoOutcome;
        async redo_preview(Chat, RedoPreview { choices: Option<Choices> }) -> UndoPreview;
        async redo_review(Chat, RedoReview { path: String }) -> FileReview;
        async undo_redo(Chat, UndoRedo { choices: Option<Choices> }) -> UndoOutcome;
        /// With `files`, the files go back too. Editing an earlier message is this, then `chat_send`.
        async chat_rewind(Chat, ChatRewind { turn: u32, files: Option<Choices> }) -> UndoOutcome;
        /// Of the chat's undo, revert, redo or merge. Null if none runs.
        async write_progress(Chat, GetWriteProgress {}) -> Option<WriteProgress>;
        /// That request then puts back what it has written, and fails with `cancelled`. It needs `canStop`.
        async write_stop(Chat, WriteStop {}) -> ();
        blocking chat_branches(Chat, ChatBranches {}) -> Vec<ChatBranch>;
        blocking chat_open_branch(Chat, ChatOpenBranch { id: i64 }) -> ();
        blocking journal_status(Workspace, GetJournalStatus {}) -> JournalStatus;
        async history_files(Workspace, HistoryFiles {}) -> Vec<HistoryFile>;
        async history_list(Workspace, HistoryList { path: String }) -> Vec<FileVersion>;
        async history_review(Workspace, HistoryReview {
            path: String,
            version: String,
            base: Option<String>,
        }) -> FileReview;
        async history_restore(Workspace, HistoryRestore { path: String, version: String }) -> ();
        async undo_budget_preview(Engine, UndoBudgetPreview { megabytes: u32 }) -> BudgetPreview;

        // Worktrees.
        /// Starts a chat in a worktree for each of two to four models, and gives their ids.
        async chat_try_models(Workspace, ChatTryModels {
            text: String,
            mode: Option<Mode>,
            images: Option<Vec<String>>,
            models: Vec<ModelChoice>,
        }) -> Vec<String>;
        blocking worktree_list(Workspace, WorktreeList {}) -> Vec<Worktree>;
        /// In bytes.
        async worktree_size(Workspace, WorktreeSize { id: String }) -> u64;
        /// With `asBranch`, all in it is committed first.
        async worktree_remove(Workspace, WorktreeRemove { id: String, as_branch: Option<bool> }) -> Removal;
        async merge_preview(Chat, MergePreview { choices: Option<Choices> }) -> Merge;
        /// `undo_apply` with the span `merge` takes it back. With a preview's `version`, it does that or nothing.
        async merge_apply(Chat, MergeApply { choices: Option<Choices>, version: Option<String> }) -> Merge;
        /// Writes both sides of each conflict into the worktree, for the next turn to settle. Gives those files.
        async merge_mark_conflicts(Chat, MergeMarkConflicts { choices: Option<Choices> }) -> Vec<String>;

        // Review and git.
        /// With `only`, just those files, and none is deferred.
        async review_get(Workspace, ReviewGet { scope: ReviewScope, only: Option<Vec<String>> }) -> Review;
        /// The lines of a file's new side.
        async review_lines(Workspace, ReviewLines { scope: ReviewScope, path: String }) -> Vec<String>;
        /// Replaces a line that still reads `old`. If the agent added it, the correction joins the agent's change.
        async review_correct(Workspace, ReviewCorrect {
            scope: ReviewScope,
            path: String,
            line: usize,
            old: String,
            new: String,
            is_added: bool,
        }) -> ();
        /// Null without git.
        async git_status(Workspace, GetGitStatus {}) -> Option<GitStatus>;
        async git_commit(Workspace, GitCommit {
            scope: ReviewScope,
            parts: Vec<CommitPart>,
            message: String,
        }) -> Committed;
        async git_draft_message(Workspace, GitDraftMessage {
            scope: ReviewScope,
            parts: Vec<CommitPart>,
            chat_id: Option<String>,
        }) -> String;
        async git_switch(Workspace, GitSwitch { branch: String, create: bool }) -> ();
        /// Gives what git said.
        async git_push(Workspace, GitPush {}) -> String;

        // The user's terminals.
        blocking terminal_list(Workspace, TerminalList {}) -> Vec<TerminalInfo>;
        blocking terminal_open(Workspace, TerminalOpen { columns: u16, rows: u16 }) -> TerminalInfo;
        /// Waits up to 10 s for output after byte `from`. A reader that is over 1 MB behind skips ahead.
        async terminal_read(Workspace, TerminalRead { id: String, from: u64 }) -> TerminalText;
        blocking terminal_write(Workspace, TerminalWrite { id: String, data: String }) -> ();
        blocking terminal_resize(Workspace, TerminalResize { id: String, columns: u16, rows: u16 }) -> ();
        async terminal_close(Workspace, TerminalClose { id: String }) -> ();

        // Settings.
        blocking preferences_get(Engine, PreferencesGet {}) -> Preferences;
        blocking preferences_set(Engine, PreferencesSet { preferences: Preferences }) -> ();
        /// Saves all of them or none, and touches no other key.
        blocking settings_change(Engine, SettingsChange { changes: Vec<SettingChange> }) -> ();
        blocking settings_in_force(Workspace, SettingsInForce { chat_id: Option<String> }) -> InForce;
        blocking rule_list(Workspace, RuleList { chat_id: Option<String> }) -> Vec<SavedRule>;
        blocking rule_remove(Workspace, RuleRemove { chat_id: Option<String>, rule: SavedRule }) -> ();
        blocking directory_list(Workspace, DirectoryList {}) -> Vec<String>;
        blocking directory_add(Workspace, DirectoryAdd { path: String }) -> ();
        blocking directory_remove(Workspace, DirectoryRemove { path: String }) -> ();
        async web_get(Engine, WebGet {}) -> WebInfo;
        async web_set(Engine, WebSet { settings: WebSettings, key: Option<String> }) -> WebInfo;
        blocking telemetry_get(Engine, TelemetryGet {}) -> TelemetrySettings;
        blocking telemetry_set(Engine, TelemetrySet { settings: TelemetrySettings }) -> ();
        /// What works on the machine of the workspace, and how to mend the rest. It needs no workspace.
        async doctor_run(Caller, DoctorRun {}) -> Vec<Finding>;

        // Providers and models.
        blocking provider_list(Engine, ProviderList {}) -> Vec<ProviderInfo>;
        async account_list(Engine, AccountList {}) -> Vec<AccountInfo>;
        /// With `shown`, the account as the user saw it, only what differs from that is written.
        async account_save(Engine, AccountSave {
            name: String,
            account: Account,
            key: Option<String>,
            shown: Option<Account>,
        }) -> AccountInfo;
        async account_remove(Engine, AccountRemove { name: String }) -> ();
        async account_test(Engine, AccountTest { name: String, model: String }) -> ();
        /// Picks a model to test, and gives its id.
        async account_test_any(Engine, AccountTestAny { name: String }) -> String;
        /// Gives the number of models.
        async catalogue_refresh(Engine, CatalogueRefresh {}) -> usize;
        blocking model_set_effort(Engine, ModelSetEffort { choice: ModelChoice, effort: Option<String> }) -> ();
        async model_list(Engine, ModelList { name: String }) -> Vec<ModelInfo>;
        blocking model_select(Engine, ModelSelect { choice: ModelChoice }) -> ();
        async local_servers(Engine, LocalServers {}) -> Vec<Provider>;

        // Trust, skills, plugins and MCP servers.
        blocking trust_get(Workspace, TrustGet {}) -> Option<Trust>;
        blocking trust_set(Workspace, TrustSet { fingerprint: Option<String> }) -> ();
        /// Each file that configures agents, and what Belay makes of it.
        blocking found_list(Workspace, FoundList {}) -> Vec<Found>;
        /// What other agents have in the user's home folder, and the settings lack.
        blocking take_over_list(Engine, TakeOverList {}) -> Vec<TakeOver>;
        blocking take_over_apply(Engine, TakeOverApply { ids: Vec<String> }) -> ();
        blocking skill_list(Workspace, SkillList {}) -> Vec<SkillInfo>;
        blocking slash_command_list(Workspace, SlashCommandList {}) -> Vec<SlashCommand>;
        blocking plugin_list(Engine, PluginList {}) -> Vec<Plugin>;
        blocking plugin_set_enabled(Engine, PluginSetEnabled { path: String, enabled: bool }) -> ();
        blocking plugin_remove(Engine, PluginRemove { path: String }) -> ();
        async mcp_list(Workspace, McpList {}) -> Vec<McpServer>;
        blocking mcp_log(Workspace, McpLog { server: String }) -> Vec<String>;
        blocking mcp_add(Workspace, McpAdd { pasted: String, name: Option<String> }) -> Vec<String>;
        async mcp_remove(Workspace, McpRemove { server: String }) -> ();
        blocking mcp_restart(Workspace, McpRestart { server: String }) -> ();
        blocking mcp_set_enabled(Workspace, McpSetEnabled { server: String, enabled: bool }) -> ();
        blocking mcp_set_tool_enabled(Workspace, McpSetToolEnabled { tool: String, enabled: bool }) -> ();
        async mcp_sign_out(Workspace, McpSignOut { server: String }) -> ();
        blocking mcp_resources(Workspace, McpResources {}) -> Vec<McpResource>;
        blocking mcp_prompts(Workspace, McpPrompts {}) -> Vec<McpPrompt>;
    }

    // These need a window, so the handlers are its own.
    desktop {
        /// A reloaded page replaces each of these three channels.
        events_subscribe(EventsSubscribe { channel: Channel<Vec<Update>> }) -> ();
        desktop_subscribe(DesktopSubscribe { channel: Channel<Signal> }) -> ();
        drops_subscribe(DropsSubscribe { channel: Channel<Vec<Attachment>> }) -> ();
        /// Replaces the earlier call's folders.
        fs_watch(FsWatch { folders: Vec<String>, channel: Channel<()> }) -> ();
        fs_open(FsOpen { path: String, line: Option<u32> }) -> ();
        link_open(LinkOpen { url: String }) -> ();
        logs_open(LogsOpen {}) -> ();
        settings_open(SettingsOpen {}) -> ();
        mcp_sign_in(McpSignIn { server: String }) -> ();
        /// The path is null if the user closes the dialog.
        workspace_pick(WorkspacePick {}) -> Picked;
        /// Null if the user closes the dialog.
        plugin_pick(PluginPick {}) -> Option<Plugin>;
        /// Saves where the user says in the system's dialog, so the page never names a path.
        chat_export(ChatExport { chat_id: String, format: ExportFormat }) -> ();
        /// As a PNG in base64, or null if it holds none.
        clipboard_image(ClipboardImage {}) -> Option<String>;
        /// The files that were copied in a file manager, if any.
        clipboard_files(ClipboardFiles {}) -> Vec<Attachment>;
        menu_set(MenuSet { menus: Vec<MenuEntry> }) -> ();
        /// Does nothing while the window is in front.
        notify(Notify { title: String, body: String }) -> ();
        quit_answer(QuitAnswer { quit: bool }) -> ();
        zoom_set(ZoomSet { factor: f64 }) -> ();

        // Other machines.
        /// Sends all that are in use, now and after each change.
        hosts_subscribe(HostsSubscribe { channel: Channel<Vec<HostStatus>> }) -> ();
        /// Those of the user's SSH configuration, and of `hostCommands`.
        host_list(HostList {}) -> Vec<String>;
        /// Connects if need be. A host without a path means the user's home there.
        host_folders(GetHostFolders { address: String }) -> HostFolders;
        /// Any text is a yes. Without one it is a no.
        host_answer(HostAnswer { host: String, id: u32, text: Option<String> }) -> ();
        /// Tries now, and waits for the outcome.
        host_connect(HostConnect { host: String }) -> ();
        /// Its turns go on. With `forget`, its keys are taken back, and its folders leave the recent ones.
        host_disconnect(HostDisconnect { host: String, forget: bool }) -> ();
    }
}
