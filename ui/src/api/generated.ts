// Generated from the protocol's table by `UPDATE_TYPES=1 cargo test --workspace --lib typescript`.

import { call } from "./call";

export const api = {
  /** Text in any encoding, up to 10 MB. */
  fsReadFile: (args: { path: string }) => call<FileContent>("fs_read_file", args),
  fsWriteFile: (args: { path: string, content: string }) => call<Success>("fs_write_file", args),
  fsListFiles: (args: { path: string, pattern?: string | null }) => call<FileList>("fs_list_files", args),
  fsExists: (args: { path: string }) => call<Existence>("fs_exists", args),
  fsMkdir: (args: { path: string }) => call<Success>("fs_mkdir", args),
  fsReadImage: (args: { path: string }) => call<ImageUrl>("fs_read_image", args),
  /** What a language server finds in the file as it is now. */
  fsProblems: (args: { path: string }) => call<FileProblems>("fs_problems", args),
  fsEncodingGet: (args: { path: string }) => call<FileEncoding>("fs_encoding_get", args),
  fsEncodingSet: (args: { path: string, encoding?: string | null }) => call<null>("fs_encoding_set", args),
  fsDefaultEncodingSet: (args: { encoding?: string | null }) => call<null>("fs_default_encoding_set", args),
  /** Walks the workspace again. Meanwhile `mention_find` answers from the last walk. */
  mentionIndex: () => call<null>("mention_index"),
  /** Null unless the last `mention_index` has walked this workspace. */
  mentionFind: (args: { query: string }) => call<Array<string> | null>("mention_find", args),
  execCommand: (args: { command: string, cwd?: string | null }) => call<CommandOutput>("exec_command", args),
  jobList: () => call<Array<JobInfo>>("job_list"),
  jobRead: (args: { id: string }) => call<JobOutput>("job_read", args),
  jobStop: (args: { id: string }) => call<null>("job_stop", args),
  /** The address at which this machine reaches a port of the job, for as long as that runs. */
  jobOpenPort: (args: { id: string, port: number }) => call<string>("job_open_port", args),
  appState: () => call<AppState>("app_state"),
  workspaceGet: () => call<Picked>("workspace_get"),
  /** Makes it the workspace of this client's requests that name none. */
  workspaceSet: (args: { path: string }) => call<Success>("workspace_set", args),
  /** For when the user comes back to it: takes in settings that were edited by hand. */
  workspaceVisit: () => call<null>("workspace_visit"),
  /** Gives the workspace what belonged to the folder that was at `old`. */
  workspaceRelink: (args: { old: string }) => call<null>("workspace_relink", args),
  tourStart: () => call<null>("tour_start"),
  tourEnd: () => call<null>("tour_end"),
  /** Without a `chatId`, it starts a chat in the workspace. `model` and `effort` become the chat's own. Without a `mode`, the turn runs in `defaultMode`. With `worktree`, a new chat gets one of its own. */
  chatSend: (args: { chatId?: string | null, text: string, mode?: Mode | null, images?: Array<string> | null, model?: ModelChoice | null, effort?: string | null, worktree?: boolean | null }) => call<Sent>("chat_send", args),
  chatOpen: (args: { chatId: string, paged?: boolean | null }) => call<Transcript>("chat_open", args),
  chatPage: (args: { chatId: string, end: number }) => call<Page>("chat_page", args),
  chatTotals: (args: { chatId: string, end: number }) => call<Array<ChatEvent>>("chat_totals", args),
  chatEnqueue: (args: { chatId: string, text: string, steers: boolean, images?: Array<string> | null }) => call<null>("chat_enqueue", args),
  /** Sends the message `id` and leaves the others parked, or without one sends all. */
  chatSendQueued: (args: { chatId: string, id?: string | null }) => call<null>("chat_send_queued", args),
  /** Goes on from a turn that ended early, with no word from the user. */
  chatResume: (args: { chatId: string }) => call<null>("chat_resume", args),
  chatDequeue: (args: { chatId: string, id: string }) => call<null>("chat_dequeue", args),
  chatStop: (args: { chatId: string }) => call<null>("chat_stop", args),
  chatSetMode: (args: { chatId: string, mode: Mode }) => call<null>("chat_set_mode", args),
  /** What is left out follows the settings. */
  chatSetModel: (args: { chatId: string, model?: ModelChoice | null, effort?: string | null }) => call<null>("chat_set_model", args),
  chatRerun: (args: { chatId: string, callId: string, access: Access }) => call<null>("chat_rerun", args),
  approvalList: () => call<Array<Approval>>("approval_list"),
  approvalAnswer: (args: { id: string, answer: Answer }) => call<null>("approval_answer", args),
  draftList: () => call<Array<Draft>>("draft_list"),
  /** An empty `text` removes it. */
  draftSet: (args: { owner: string, field: string, text: string }) => call<null>("draft_set", args),
  chatList: () => call<Array<ChatSummary>>("chat_list"),
  chatListActive: () => call<Array<ChatSummary>>("chat_list_active"),
  chatListDeleted: () => call<Array<ChatSummary>>("chat_list_deleted"),
  chatSearch: (args: { query: string }) => call<Array<ChatHit>>("chat_search", args),
  chatRename: (args: { chatId: string, title: string }) => call<null>("chat_rename", args),
  chatSetPinned: (args: { chatId: string, pinned: boolean }) => call<null>("chat_set_pinned", args),
  chatSetUnread: (args: { chatId: string, unread: boolean }) => call<null>("chat_set_unread", args),
  chatSetDeleted: (args: { chatId: string, deleted: boolean }) => call<null>("chat_set_deleted", args),
  chatErase: (args: { chatId: string }) => call<null>("chat_erase", args),
  /** Those of its workspace, and then its own that have ended, also before a restart. */
  chatJobs: (args: { chatId: string }) => call<Array<JobInfo>>("chat_jobs", args),
  chatStats: (args: { chatId: string }) => call<Stats>("chat_stats", args),
  changesList: (args: { chatId: string, span: Span }) => call<Changes>("changes_list", args),
  changesReview: (args: { chatId: string, span: Span, path: string }) => call<FileReview>("changes_review", args),
  changesKeep: (args: { chatId: string, span: Span, path?: string | null, hunk?: string | null }) => call<null>("changes_keep", args),
  changesRevert: (args: { chatId: string, span: Span, path?: string | null, hunk?: string | null }) => call<UndoOutcome>("changes_revert", args),
  undoPreview: (args: { chatId: string, span: Span, choices?: Choices | null }) => call<UndoPreview>("undo_preview", args),
  undoApply: (args: { chatId: string, span: Span, choices?: Choices | null }) => call<UndoOutcome>("undo_apply", args),
  redoPreview: (args: { chatId: string, choices?: Choices | null }) => call<UndoPreview>("redo_preview", args),
  redoReview: (args: { chatId: string, path: string }) => call<FileReview>("redo_review", args),
  undoRedo: (args: { chatId: string, choices?: Choices | null }) => call<UndoOutcome>("undo_redo", args),
  /** With `files`, the files go back too. Editing an earlier message is this, then `chat_send`. */
  chatRewind: (args: { chatId: string, turn: number, files?: Choices | null }) => call<UndoOutcome>("chat_rewind", args),
  /** Of the chat's undo, revert, redo or merge. Null if none runs. */
  writeProgress: (args: { chatId: string }) => call<WriteProgress | null>("write_progress", args),
  /** That request then puts back what it has written, and fails with `cancelled`. It needs `canStop`. */
  writeStop: (args: { chatId: string }) => call<null>("write_stop", args),
  chatBranches: (args: { chatId: string }) => call<Array<ChatBranch>>("chat_branches", args),
  chatOpenBranch: (args: { chatId: string, id: number }) => call<null>("chat_open_branch", args),
  journalStatus: () => call<JournalStatus>("journal_status"),
  historyFiles: () => call<Array<HistoryFile>>("history_files"),
  historyList: (args: { path: string }) => call<Array<FileVersion>>("history_list", args),
  historyReview: (args: { path: string, version: string, base?: string | null }) => call<FileReview>("history_review", args),
  historyRestore: (args: { path: string, version: string }) => call<null>("history_restore", args),
  undoBudgetPreview: (args: { megabytes: number }) => call<BudgetPreview>("undo_budget_preview", args),
  /** Starts a chat in a worktree for each of two to four models, and gives their ids. */
  chatTryModels: (args: { text: string, mode?: Mode | null, images?: Array<string> | null, models: Array<ModelChoice> }) => call<Array<string>>("chat_try_models", args),
  worktreeList: () => call<Array<Worktree>>("worktree_list"),
  /** In bytes. */
  worktreeSize: (args: { id: string }) => call<number>("worktree_size", args),
  /** With `asBranch`, all in it is committed first. */
  worktreeRemove: (args: { id: string, asBranch?: boolean | null }) => call<Removal>("worktree_remove", args),
  mergePreview: (args: { chatId: string, choices?: Choices | null }) => call<Merge>("merge_preview", args),
  /** `undo_apply` with the span `merge` takes it back. With a preview's `version`, it does that or nothing. */
  mergeApply: (args: { chatId: string, choices?: Choices | null, version?: string | null }) => call<Merge>("merge_apply", args),
  /** Writes both sides of each conflict into the worktree, for the next turn to settle. Gives those files. */
  mergeMarkConflicts: (args: { chatId: string, choices?: Choices | null }) => call<Array<string>>("merge_mark_conflicts", args),
  /** With `only`, just those files, and none is deferred. */
  reviewGet: (args: { scope: ReviewScope, only?: Array<string> | null }) => call<Review>("review_get", args),
  /** The lines of a file's new side. */
  reviewLines: (args: { scope: ReviewScope, path: string }) => call<Array<string>>("review_lines", args),
  /** Replaces a line that still reads `old`. If the agent added it, the correction joins the agent's change. */
  reviewCorrect: (args: { scope: ReviewScope, path: string, line: number, old: string, new: string, isAdded: boolean }) => call<null>("review_correct", args),
  /** Null without git. */
  gitStatus: () => call<GitStatus | null>("git_status"),
  gitCommit: (args: { scope: ReviewScope, parts: Array<CommitPart>, message: string }) => call<Committed>("git_commit", args),
  gitDraftMessage: (args: { scope: ReviewScope, parts: Array<CommitPart>, chatId?: string | null }) => call<string>("git_draft_message", args),
  gitSwitch: (args: { branch: string, create: boolean }) => call<null>("git_switch", args),
  /** Gives what git said. */
  gitPush: () => call<string>("git_push"),
  terminalList: () => call<Array<TerminalInfo>>("terminal_list"),
  terminalOpen: (args: { columns: number, rows: number }) => call<TerminalInfo>("terminal_open", args),
  /** Waits up to 10 s for output after byte `from`. A reader that is over 1 MB behind skips ahead. */
  terminalRead: (args: { id: string, from: number }) => call<TerminalText>("terminal_read", args),
  terminalWrite: (args: { id: string, data: string }) => call<null>("terminal_write", args),
  terminalResize: (args: { id: string, columns: number, rows: number }) => call<null>("terminal_resize", args),
  terminalClose: (args: { id: string }) => call<null>("terminal_close", args),
  preferencesGet: () => call<Preferences>("preferences_get"),
  preferencesSet: (args: { preferences: Preferences }) => call<null>("preferences_set", args),
  /** Saves all of them or none, and touches no other key. */
  settingsChange: (args: { changes: Array<SettingChange> }) => call<null>("settings_change", args),
  settingsInForce: (args: { chatId?: string | null }) => call<InForce>("settings_in_force", args),
  ruleList: (args: { chatId?: string | null }) => call<Array<SavedRule>>("rule_list", args),
  ruleRemove: (args: { chatId?: string | null, rule: SavedRule }) => call<null>("rule_remove", args),
  directoryList: () => call<Array<string>>("directory_list"),
  directoryAdd: (args: { path: string }) => call<null>("directory_add", args),
  directoryRemove: (args: { path: string }) => call<null>("directory_remove", args),
  webGet: () => call<WebInfo>("web_get"),
  webSet: (args: { settings: WebSettings, key?: string | null }) => call<WebInfo>("web_set", args),
  telemetryGet: () => call<TelemetrySettings>("telemetry_get"),
  telemetrySet: (args: { settings: TelemetrySettings }) => call<null>("telemetry_set", args),
  /** What works on the machine of the workspace, and how to mend the rest. It needs no workspace. */
  doctorRun: () => call<Array<Finding>>("doctor_run"),
  providerList: () => call<Array<ProviderInfo>>("provider_list"),
  accountList: () => call<Array<AccountInfo>>("account_list"),
  /** With `shown`, the account as the user saw it, only what differs from that is written. */
  accountSave: (args: { name: string, account: Account, key?: string | null, shown?: Account | null }) => call<AccountInfo>("account_save", args),
  accountRemove: (args: { name: string }) => call<null>("account_remove", args),
  accountTest: (args: { name: string, model: string }) => call<null>("account_test", args),
  /** Picks a model to test, and gives its id. */
  accountTestAny: (args: { name: string }) => call<string>("account_test_any", args),
  /** Gives the number of models. */
  catalogueRefresh: () => call<number>("catalogue_refresh"),
  modelSetEffort: (args: { choice: ModelChoice, effort?: string | null }) => call<null>("model_set_effort", args),
  modelList: (args: { name: string }) => call<Array<ModelInfo>>("model_list", args),
  modelSelect: (args: { choice: ModelChoice }) => call<null>("model_select", args),
  localServers: () => call<Array<Provider>>("local_servers"),
  trustGet: () => call<Trust | null>("trust_get"),
  trustSet: (args: { fingerprint?: string | null }) => call<null>("trust_set", args),
  /** Each file that configures agents, and what Belay makes of it. */
  foundList: () => call<Array<Found>>("found_list"),
  /** What other agents have in the user's home folder, and the settings lack. */
  takeOverList: () => call<Array<TakeOver>>("take_over_list"),
  takeOverApply: (args: { ids: Array<string> }) => call<null>("take_over_apply", args),
  skillList: () => call<Array<SkillInfo>>("skill_list"),
  slashCommandList: () => call<Array<SlashCommand>>("slash_command_list"),
  pluginList: () => call<Array<Plugin>>("plugin_list"),
  pluginSetEnabled: (args: { path: string, enabled: boolean }) => call<null>("plugin_set_enabled", args),
  pluginRemove: (args: { path: string }) => call<null>("plugin_remove", args),
  mcpList: () => call<Array<McpServer>>("mcp_list"),
  mcpLog: (args: { server: string }) => call<Array<string>>("mcp_log", args),
  mcpAdd: (args: { pasted: string, name?: string | null }) => call<Array<string>>("mcp_add", args),
  mcpRemove: (args: { server: string }) => call<null>("mcp_remove", args),
  mcpRestart: (args: { server: string }) => call<null>("mcp_restart", args),
  mcpSetEnabled: (args: { server: string, enabled: boolean }) => call<null>("mcp_set_enabled", args),
  mcpSetToolEnabled: (args: { tool: string, enabled: boolean }) => call<null>("mcp_set_tool_enabled", args),
  mcpSignOut: (args: { server: string }) => call<null>("mcp_sign_out", args),
  mcpResources: () => call<Array<McpResource>>("mcp_resources"),
  mcpPrompts: () => call<Array<McpPrompt>>("mcp_prompts"),
  /** A reloaded page replaces each of these three channels. */
  eventsSubscribe: (args: { channel: (message: Array<Update>) => void }) => call<null>("events_subscribe", args),
  desktopSubscribe: (args: { channel: (message: Signal) => void }) => call<null>("desktop_subscribe", args),
  dropsSubscribe: (args: { channel: (message: Array<Attachment>) => void }) => call<null>("drops_subscribe", args),
  /** Replaces the earlier call's folders. */
  fsWatch: (args: { folders: Array<string>, channel: (message: null) => void }) => call<null>("fs_watch", args),
  fsOpen: (args: { path: string, line?: number | null }) => call<null>("fs_open", args),
  linkOpen: (args: { url: string }) => call<null>("link_open", args),
  logsOpen: () => call<null>("logs_open"),
  settingsOpen: () => call<null>("settings_open"),
  mcpSignIn: (args: { server: string }) => call<null>("mcp_sign_in", args),
  /** The path is null if the user closes the dialog. */
  workspacePick: () => call<Picked>("workspace_pick"),
  /** Null if the user closes the dialog. */
  pluginPick: () => call<Plugin | null>("plugin_pick"),
  /** Saves where the user says in the system's dialog, so the page never names a path. */
  chatExport: (args: { chatId: string, format: ExportFormat }) => call<null>("chat_export", args),
  /** As a PNG in base64, or null if it holds none. */
  clipboardImage: () => call<string | null>("clipboard_image"),
  /** The files that were copied in a file manager, if any. */
  clipboardFiles: () => call<Array<Attachment>>("clipboard_files"),
  menuSet: (args: { menus: Array<MenuEntry> }) => call<null>("menu_set", args),
  /** Does nothing while the window is in front. */
  notify: (args: { title: string, body: string }) => call<null>("notify", args),
  quitAnswer: (args: { quit: boolean }) => call<null>("quit_answer", args),
  zoomSet: (args: { factor: number }) => call<null>("zoom_set", args),
  /** Sends all that are in use, now and after each change. */
  hostsSubscribe: (args: { channel: (message: Array<HostStatus>) => void }) => call<null>("hosts_subscribe", args),
  /** Those of the user's SSH configuration, and of `hostCommands`. */
  hostList: () => call<Array<string>>("host_list"),
  /** Connects if need be. A host without a path means the user's home there. */
  hostFolders: (args: { address: string }) => call<HostFolders>("host_folders", args),
  /** Any text is a yes. Without one it is a no. */
  hostAnswer: (args: { host: string, id: number, text?: string | null }) => call<null>("host_answer", args),
  /** Tries now, and waits for the outcome. */
  hostConnect: (args: { host: string }) => call<null>("host_connect", args),
  /** Its turns go on. With `forget`, its keys are taken back, and its folders leave the recent ones. */
  hostDisconnect: (args: { host: string, forget: boolean }) => call<null>("host_disconnect", args),
};

/**
 * What a command may reach, from least to most. `Network` does not include `Git`.
 */
export type Access = "readOnly" | "default" | "git" | "network" | "full";

export type Account = { provider: Provider, baseUrl?: string, headers?: { [key in string]: string }, 
/**
 * Merged into each request's body. A null removes a field.
 */
extraBody?: { [key in string]: JsonValue }, 
/**
 * By a model's id: `none`, `minimal`, `low`, `medium`, `high`, `xhigh` or `max`. Each model takes a subset.
 */
efforts?: { [key in string]: string }, 
/**
 * For the models that `efforts` does not name.
 */
reasoningEffort?: string, temperature?: number, maxOutputTokens?: number, contextWindow?: number, 
/**
 * For a model without native tool calls: describe the tools in the prompt, and read calls from its text.
 */
toolsInPrompt?: boolean, 
/**
 * How long the server may stay silent before the attempt fails.
 */
idleTimeoutSeconds?: number, 
/**
 * Bedrock's region, or Vertex's location.
 */
region?: string, 
/**
 * Vertex's Google Cloud project.
 */
project?: string, 
/**
 * Bedrock's AWS profile.
 */
profile?: string, 
/**
 * Google's JSON credentials for Vertex, or an AWS credentials file for Bedrock.
 */
credentialsFile?: string, 
/**
 * The version of Anthropic's API, on Vertex too.
 */
apiVersion?: string, };

export type AccountInfo = { name: string, account: Account, key: KeySource, };

export type Activity = "loading" | "reading" | "writing";

export type Answer = { allow: boolean, 
/**
 * With a denial: what to do instead. To a question: the reply.
 */
feedback?: string, 
/**
 * One of the command's `accessChoices`, instead of the proposed level.
 */
access?: Access, 
/**
 * Saves the proposed rules, with the granted access.
 */
remember?: Scope, 
/**
 * Switches on `allowReadOnlyCommands`.
 */
allowReadOnlyCommands?: boolean, 
/**
 * With `allow`, the parts of an edit that are not to be made. `feedback` then goes to the model too.
 */
refused?: Array<RefusedPart>, 
/**
 * Rehearses the command, at `access`. The approval stays open.
 */
rehearse?: boolean, 
/**
 * With `allow`, applies the rehearsal's changes in place of a run. If they now conflict, the approval stays open.
 */
apply?: boolean, };

export type AppState = { workspace: WorkspaceInfo | null, 
/**
 * Newest first, without folders that are gone.
 */
recent: Array<WorkspaceInfo>, 
/**
 * Folders that have chats and are gone. [`Workspace::relink`] takes one over.
 */
missing: Array<WorkspaceInfo>, 
/**
 * The workspace is the tour's, where a script stands in for the model.
 */
tour: boolean, userHome: string | null, 
/**
 * Commands can be sandboxed on this machine.
 */
sandbox: boolean, 
/**
 * If not: the cause, and the cure.
 */
sandboxProblem: string | null, model: ModelChoice | null, defaultMode: Mode, 
/**
 * `model` was given at the start, and holds in place of the settings' until another is selected.
 */
modelIsForThisRun: boolean, 
/**
 * These two hold also while the settings have a mistake.
 */
theme: Theme, language: Language, 
/**
 * A mistake in the settings. No turn starts until it is corrected.
 */
problem: Failure | null, };

export type Approval = { id: string, 
/**
 * None for a command that the user ran outside any chat.
 */
chatId: string | null, workspace: string, tool: string, 
/**
 * The title of the sub-task that asks, if one does.
 */
task?: string, 
/**
 * Why this asks.
 */
reason: string, 
/**
 * `reason` as a type. A question of the model's has none.
 */
why?: ApprovalReason, subject: Subject, 
/**
 * What an answer with `remember` saves. Empty if no rule could allow this.
 */
proposedRules: Array<Rule>, };

/**
 * Why a call needs the user's approval.
 */
export type ApprovalReason = { "type": "ruleAsks", rule: string, } | { "type": "hookAsks", reason: string, } | { "type": "commandPart", part: string, notes: PartNotes, } | { "type": "undoCannotCover", paths: string, } | { "type": "mayHoldSecrets", path: string, } | { "type": "protectedFile", path: string, } | { "type": "noRuleForEdit" } | { "type": "noRuleForHost", host: string, } | { "type": "privateHost", host: string, } | { "type": "inputToJob" } | { "type": "outsideTool" } | { "type": "outsideInPlanMode" };

/**
 * How a dropped or pasted file goes into a message.
 */
export type Attachment = { "type": "image", url: string, } | { "type": "path", path: string, } | { "type": "text", name: string, text: string, } | { "type": "refused", failure: Failure, };

/**
 * Git is on another branch than when the changes were made.
 */
export type BranchChange = { then: string, now: string, };

/**
 * What a lower budget would drop, over all workspaces.
 */
export type BudgetPreview = { bytes: number, 
/**
 * Earlier versions of files.
 */
versions: number, 
/**
 * When the newest of them was replaced, in milliseconds since the Unix epoch.
 */
until: number | null, };

export type CallState = "validating" | "waiting" | "scheduled" | "executing" | "success" | "error" | "cancelled";

/**
 * A way in which a rehearsal may have gone otherwise than a real run would.
 */
export type Caveat = "folderRename" | "hardLinks" | "noNetwork" | "confined" | "tempFiles" | "specialFiles" | "cutShort";

export type ChangeKind = "created" | "modified" | "deleted";

export type ChangedFile = { path: string, kind: ChangeKind, entry: EntryKind, 
/**
 * Lines. Both are 0 for a binary file, and past the first 500 files of a list.
 */
added: number, removed: number, 
/**
 * The mode before and after, if it changed.
 */
modes: [number, number] | null, 
/**
 * The commands that changed it. Empty if only file tools did.
 */
commands: Array<string>, 
/**
 * File tools changed it, so not all of its lines are the commands'.
 */
edited: boolean, 
/**
 * The one among them during which git's HEAD moved. Undo puts back files, not HEAD.
 */
movedHead: string | null, undoable: Undoable, 
/**
 * Why it is not plainly undoable, and the other path that this is about.
 */
reason: Reason | null, becauseOf: string | null, 
/**
 * Some change to it may have been the user's, and is undone only if chosen.
 */
uncertain: boolean, 
/**
 * The user has kept all of it.
 */
kept: boolean, 
/**
 * It is a folder or a huge file that came from here as a whole, and goes back as a whole.
 */
movedFrom: string | null, 
/**
 * A build made it.
 */
generated: boolean, 
/**
 * In a preview: the choices leave it, or replace it in spite of a conflict.
 */
left: boolean, overwrites: boolean, };

export type Changes = { files: Array<ChangedFile>, 
/**
 * An undo, a revert or a rewind can be taken back.
 */
canRedo: boolean, branch: BranchChange | null, };

export type ChatBranch = { id: number, 
/**
 * The first turn that the shown branch does not have, and its message. For the shown branch, its last.
 */
turn: number, title: string, turns: number, 
/**
 * Of its last entry, in milliseconds since the Unix epoch.
 */
at: number, current: boolean, };

export type ChatEvent = { "type": "chat", id: string, } | { "type": "user", text: string, turn: number, 
/**
 * As `data:` URLs.
 */
images?: Array<string>, } | { "type": "woken", } | { "type": "steered", text: string, images?: Array<string>, } | { "type": "queue", messages: Array<Queued>, } | { "type": "instructions", path: string, } | { "type": "compacting", } | { "type": "compacted", summary: string | null, byModel: boolean, costUsd: number | null, } | { "type": "task", id: string, chatId: string, } | { "type": "mode", mode: Mode, } | { "type": "step", } | { "type": "progress", activity: Activity, 
/**
 * For `reading` in percent, and for `writing` in characters.
 */
amount: number | null, } | { "type": "text", text: string, } | { "type": "reasoning", text: string, } | { "type": "toolCallDelta", id: string, name: string, text: string, } | { "type": "retry", attempt: number, maxAttempts: number, waitMs: number, message: string, } | { "type": "toolCall", id: string, name: string, arguments: JsonValue, } | { "type": "usage", inputTokens: number, outputTokens: number, cachedTokens: number, 
/**
 * Null where the model has no known price.
 */
costUsd: number | null, contextWindow: number | null, 
/**
 * What filled the request.
 */
context: ContextUse, reasoningMs: number, } | { "type": "toolState", id: string, state: CallState, } | { "type": "toolOutput", id: string, text: string, } | { "type": "toolResult", id: string, isError: boolean, state: CallState, durationMs: number, 
/**
 * How many files the journal saw this call change.
 */
changedFiles: number, display: Display | null, error: Failure | null, } | { "type": "approval", approval: Approval, } | { "type": "approvalClosed", id: string, } | { "type": "notice", text: string, 
/**
 * `text` as a type. Some notices of older chats have none.
 */
notice?: Notice, } | { "type": "rewound", } | { "type": "error", code: ErrorCode, message: string, } | { "type": "finished", reason: Finish, 
/**
 * The model's last reply was made in plan mode.
 */
planned?: boolean, };

export type ChatHit = { chat: ChatSummary, 
/**
 * From the newest message with one of the words. None if only the title has them.
 */
excerpt: string | null, };

export type ChatStatus = "idle" | "running" | "waiting";

export type ChatSummary = { id: string, title: string, workspace: string, 
/**
 * Milliseconds since the Unix epoch.
 */
updatedAt: number, 
/**
 * In this process.
 */
status: ChatStatus, pinned: boolean, unread: boolean, 
/**
 * The chat's own. Without them it follows the settings.
 */
model?: ModelChoice, effort?: string, 
/**
 * The folder in which it works, unless that is `workspace`.
 */
checkout?: string, };

/**
 * What the user decided about single paths. Each may be a folder, and relative to the workspace or absolute.
 * One that names no change is an error.
 */
export type Choices = { 
/**
 * These stay as they are, whatever else names them.
 */
leave: Array<string>, 
/**
 * These are undone although they are uncertain, or may be the last copy of something.
 */
include: Array<string>, 
/**
 * These get their old content in spite of a conflict. What they hold is saved first.
 */
overwrite: Array<string>, 
/**
 * If there are any, all others stay.
 */
only: Array<string>, 
/**
 * Takes back the commits that the preview offers too.
 */
commits?: boolean, };

/**
 * Why a change can't simply be made.
 */
export type Clash = "sameLines" | "bothChanged" | "deletedHere" | "deletedThere" | "unsettled" | "inTheWay" | "readOnly" | "database" | "noRoom" | "protected";

export type CommandApproval = { command: string, description: string | null, cwd: string, 
/**
 * Ends the command. Without it, a command that runs for 30 s becomes a job.
 */
timeoutSeconds: number | null, background: boolean, parts: Array<PartVerdict>, 
/**
 * The proposed level.
 */
access: Access, 
/**
 * The levels that the user can choose from. Just `full` where there is no sandbox.
 */
accessChoices: Array<Access>, 
/**
 * What an answer with `remember` saves at each of those levels. Empty if there is no choice.
 */
rulesByAccess: { [key in Access]?: Array<Rule> }, offersReadOnlySwitch: boolean, 
/**
 * The folders besides the workspace in which a sandboxed command may write.
 */
alsoWrites: Array<string>, 
/**
 * Paths in the workspace whose changes could not be undone.
 */
notCovered: Array<string>, 
/**
 * Those among them that the command names to delete, move or overwrite.
 */
atRisk: Array<Uncovered>, 
/**
 * None if it can't be rehearsed. Whenever this changes, the approval is sent again with the same id.
 */
rehearsal?: Rehearsal, };

export type CommandOutput = { 
/**
 * Standard output.
 */
output: string, 
/**
 * Standard error, if there was any.
 */
error?: string, exitCode: number, };

export type CommandRun = { command: string, 
/**
 * The end of the output, with its colours.
 */
output: string, ending: Ending, 
/**
 * The job that the command became, or that holds what it left running.
 */
jobId: string | null, 
/**
 * Ids are used again after a restart, so this tells the job from a later one.
 */
jobStartedAt?: number, access: Access, 
/**
 * The level that would probably have worked, if the failure looks like the sandbox's doing.
 */
moreAccess: Access | null, 
/**
 * It ran as a rehearsal, whose changes the user applied.
 */
rehearsed?: boolean, };

/**
 * A file of a review, or some of its hunks.
 */
export type CommitPart = { path: string, 
/**
 * As the review had it, so that only what was seen is committed.
 */
version: string, hunks?: Array<string> | null, };

/**
 * Commits that some turns made, and that can be taken back: nothing was pushed or built on them.
 */
export type Commits = { branch: string, 
/**
 * The newest one's hash.
 */
tip: string, 
/**
 * Newest first.
 */
subjects: Array<string>, };

export type Committed = { hash: string, subject: string, 
/**
 * The paths at which a hook made the commit differ from what was chosen.
 */
alteredByHooks: Array<string>, };

/**
 * What fills a request, in estimated tokens.
 */
export type ContextUse = { 
/**
 * The system prompt, with the user's instructions.
 */
prompt: number, tools: number, 
/**
 * What the user and the model said.
 */
messages: number, 
/**
 * What tools gave back.
 */
results: number, };

/**
 * What a check of the machine found, with the cure if it found a fault. A `cause` stays in English.
 */
export type Diagnosis = { "type": "checkFailed", cause: string, } | { "type": "checkTimedOut", seconds: number, } | { "type": "settingsRead", path: string, } | { "type": "modelChosen", model: string, account: string, } | { "type": "noModelChosen" } | { "type": "providerAnswers", address: string, } | { "type": "providerKeyInKeyring" } | { "type": "providerKeyInEnvironment" } | { "type": "providerKeyInMemory" } | { "type": "providerNotTried" } | { "type": "providerSilent", address: string, seconds: number, } | { "type": "providerListsNothing", address: string, cause: string, } | { "type": "keyringWorks" } | { "type": "keyringMissing", cause: string, } | { "type": "keyringSilent", seconds: number, } | { "type": "shellWorks", program: string, } | { "type": "shellFails", program: string, cause: string, } | { "type": "loginShellSilent" } | { "type": "gitWorks", version: string, } | { "type": "gitMissing", cause: string, } | { "type": "gitHasNoAuthor" } | { "type": "browserFound", path: string, } | { "type": "browserMissing" } | { "type": "browserIsSnap", path: string, } | { "type": "sandboxWorks" } | { "type": "sandboxNotOnSystem" } | { "type": "bubblewrapMissing" } | { "type": "sandboxHeldByAppArmor", cause: string, } | { "type": "sandboxLacksNamespaces", cause: string, } | { "type": "sandboxInsideAnother", cause: string, } | { "type": "bubblewrapIsRecent", version: string, } | { "type": "bubblewrapIsOld", version: string, } | { "type": "chatNetworkWorks" } | { "type": "chatNetworkFails", cause: string, } | { "type": "rehearsalWorks" } | { "type": "rehearsalNeedsSandbox" } | { "type": "watchesFree", free: number, } | { "type": "watchesSuffice", needed: number, free: number, } | { "type": "watchesTooFew", needed: number, free: number, limit: number, } | { "type": "watchQueueRefused", cause: string, } | { "type": "tooLargeToWatch", most: number, } | { "type": "unwatchableFileSystem" } | { "type": "languageServerFound", program: string, } | { "type": "languageServerMissing", install: string, } | { "type": "languageServerNotFound", program: string, } | { "type": "languageServerNeedsSandbox", program: string, };

export type DiffLine = { kind: LineKind, 
/**
 * Without its line end.
 */
text: string, 
/**
 * The changed words, as `[start, end)` in UTF-16 units.
 */
marks: Array<[number, number]>, 
/**
 * Only where a change has lines that end in different ways.
 */
end?: LineEnd, };

export type DirectoryInForce = { source: Source, 
/**
 * As it is written.
 */
path: string, commandsWrite: boolean, };

/**
 * A tool's result as the window shows it.
 */
export type Display = { "type": "read", files: Array<FileRead>, } | { "type": "listed", entries: number, } | { "type": "searched", matches: number, files: number, } | { "type": "definitions", definitions: number, files: number, } | { "type": "edited", diffs: Array<FileDiff>, } | { "type": "command" } & CommandRun | { "type": "todos", todos: Array<Todo>, } | { "type": "answered", question: string, 
/**
 * None if the user passed over the question, or nobody was there.
 */
answer: string | null, } | { "type": "completed", result: string, } | { "type": "task", chatId: string, report: string, costUsd: number | null, inputTokens: number, cachedTokens: number, outputTokens: number, } | { "type": "outside", text: string, images: Array<string>, } | { "type": "page", url: string, title: string | null, 
/**
 * As a `data:` URL.
 */
screenshot: string | null, consoleErrors: Array<string>, } | { "type": "found", hits: Array<WebHit>, };

export type Draft = { 
/**
 * A chat's id or a project's path, with which it is erased or moved. Empty if it belongs to neither.
 */
owner: string, 
/**
 * Whatever the host calls it.
 */
field: string, text: string, };

export type Editor = "system" | "vscode" | "cursor" | "windsurf" | "vscodium" | "zed" | "sublime" | "idea" | "pycharm" | "webstorm";

export type EncodingSource = "content" | "file" | "declared" | "default" | "guess";

/**
 * Why the wait for a command ended.
 */
export type Ending = { "type": "exited", code: number, } | { "type": "timedOut", seconds: number, } | { "type": "stopped" } | { "type": "running" };

export type EntryKind = "file" | "folder" | "link";

export type ErrorCode = "file_not_found" | "permission_denied" | "outside_workspace" | "file_too_large" | "encoding_error" | "wrong_file_type" | "unreadable_file" | "ignored_path" | "stale_file" | "unread_file" | "no_match" | "ambiguous_match" | "disk_full" | "io" | "blocked_command" | "denied" | "timeout" | "cancelled" | "invalid_arguments" | "not_found" | "limit_reached" | "conflict" | "git_failed" | "chat_busy" | "no_workspace" | "no_model" | "invalid_settings" | "storage" | "bad_key" | "quota_spent" | "rate_limited" | "overloaded" | "context_overflow" | "model_not_found" | "network" | "provider" | "internal" | "host_away";

export type Existence = { exists: boolean, };

export type ExportFormat = "markdown" | "json";

/**
 * A failure. Programs branch on `code`; `message` names the cause and the next step.
 */
export type Failure = { code: ErrorCode, message: string, 
/**
 * With `outside_workspace`: the folder that the user could add to `additionalDirectories`.
 */
folder?: string, 
/**
 * With `denied` and `blocked_command`, for a call that was not let through. `message` is its sentence.
 */
refusal?: Refusal, };

export type FileContent = { content: string, };

export type FileDiff = { 
/**
 * Relative to the workspace, with `/` between its parts.
 */
path: string, kind: ChangeKind, 
/**
 * The file's encoding, unless it is plain UTF-8.
 */
encoding: string | null, 
/**
 * The encoding before, if the change is to another one, or adds or removes a BOM.
 */
earlierEncoding?: string, crlf: boolean, 
/**
 * The content is not text, so there are no hunks.
 */
binary: boolean, added: number, removed: number, hunks: Array<Hunk>, 
/**
 * Lines left out of `hunks` because the diff is too long to show.
 */
omittedLines: number, };

/**
 * How a text file is read and written.
 */
export type FileEncoding = { name: string, source: EncodingSource, 
/**
 * The agent writes no new text on it but ASCII.
 */
doubtful: boolean, };

export type FileEntry = { name: string, 
/**
 * Absolute.
 */
path: string, isDirectory: boolean, size: number, 
/**
 * Milliseconds since the Unix epoch.
 */
modifiedTime: number, };

export type FileList = { files: Array<FileEntry>, };

/**
 * What a language server says of one file.
 */
export type FileProblems = { "state": "noServer" } | { "state": "notReady" } | { "state": "checked", errors: Array<Problem>, };

export type FileRead = { path: string, 
/**
 * The first and last line shown, if that was not the whole file.
 */
lines: [number, number] | null, 
/**
 * What the file is, unless it is UTF-8 text: `GBK`, `PDF`, `PNG 640×480`.
 */
format: string | null, };

export type FileReview = { 
/**
 * A link's diff is of its target.
 */
diff: FileDiff, keptHunks: Array<string>, 
/**
 * With a conflict: from the file as it is now to what overwriting would make of it.
 */
conflict: FileDiff | null, 
/**
 * `data:` URLs.
 */
imageBefore: string | null, imageAfter: string | null, };

/**
 * A file counts once for each call.
 */
export type FileStats = { read: number, 
/**
 * By edits and by commands.
 */
changed: number, 
/**
 * By edits.
 */
linesAdded: number, linesRemoved: number, };

export type FileVersion = { 
/**
 * Names the content, so a content that came twice has the same one.
 */
version: string, path: string, 
/**
 * In milliseconds since the Unix epoch.
 */
at: number, 
/**
 * `origin`, the chat and the command in words.
 */
by: string, size: number, origin: Origin, chatId: string | null, chatTitle: string | null, command: string | null, 
/**
 * The file is like this now.
 */
current: boolean, };

export type Finding = { 
/**
 * What was checked, such as `sandbox` or `provider`.
 */
subject: string, 
/**
 * Which provider, server or language.
 */
name: string | null, works: boolean, 
/**
 * It does not work, and Belay can't do its main job safely until it does.
 */
isSerious: boolean, diagnosis: Diagnosis, 
/**
 * The diagnosis in English. If it does not work: the cause, and the cure.
 */
text: string, };

/**
 * Why a turn ended.
 */
export type Finish = "done" | "stopped" | "stepLimit" | "costLimit" | "loop" | "failed" | "interrupted";

export type Found = { 
/**
 * Relative in the workspace, and absolute elsewhere.
 */
path: string, kind: FoundKind, state: FoundState, 
/**
 * Of the command, skill or agent that it gives.
 */
name: string | null, 
/**
 * What of it is left out or held in another way, and why.
 */
notes: Array<FoundNote>, };

export type FoundKind = "settings" | "rules" | "hooks" | "servers" | "plugin" | "instructions" | "agent" | "skill" | "command";

export type FoundNote = { text: string, 
/**
 * `text` as a type.
 */
notice: Notice, };

export type FoundState = "inUse" | "onDemand" | "waitsForTrust" | "notUsed" | "notUnderstood";

export type GitStatus = { 
/**
 * None while HEAD is detached.
 */
branch: string | null, upstream: string | null, ahead: number, behind: number, 
/**
 * Up to 5,000 paths each, from the repository's root. An untracked folder is one.
 */
staged: Array<string>, unstaged: Array<string>, untracked: Array<string>, 
/**
 * The local ones, last used first.
 */
branches: Array<string>, 
/**
 * Where a push would go.
 */
remote: string | null, pullRequestUrl: string | null, };

/**
 * What the text of a command line gives cause to fear.
 */
export type Hazard = { "type": "deletesSystem" } | { "type": "changesSystemModes" } | { "type": "overwritesDisk" } | { "type": "formatsDisk" } | { "type": "forkBomb" } | { "type": "deletesFiles" } | { "type": "discardsChanges" } | { "type": "changesPackage" } | { "type": "deletesOnGitHub" } | { "type": "deletesContainers" } | { "type": "deletesInfrastructure" } | { "type": "stopsComputer" } | { "type": "overwritesRemote" } | { "type": "dropsCommits" } | { "type": "rewritesHistory" } | { "type": "otherUser" } | { "type": "changesGitSettings" } | { "type": "setsVariables" } | { "type": "evaluatesVariable" } | { "type": "unknownArguments" } | { "type": "unknownFiles" } | { "type": "powerShell" } | { "type": "commandPrompt" } | { "type": "unknownProgram" } | { "type": "shellReadsInput" } | { "type": "bashInOtherShell" } | { "type": "unknownScript" } | { "type": "coprocess" } | { "type": "definesFunction" } | { "type": "openParenthesis" } | { "type": "strayParenthesis" } | { "type": "openArray" } | { "type": "openCondition" } | { "type": "openQuote" } | { "type": "openBacktick" } | { "type": "openBrace" } | { "type": "openHereDocument" } | { "type": "hereDocumentInLine" } | { "type": "oddCasePattern" } | { "type": "noRedirectionTarget" } | { "type": "oldArithmetic" } | { "type": "falseArithmetic" } | { "type": "quotesInArithmetic" } | { "type": "quoteInExpansion" } | { "type": "processInExpansion" };

export type HistoryFile = { path: string, 
/**
 * Of its last stored change.
 */
at: number, deleted: boolean, };

/**
 * A `text` is what `ssh` says, and may come from the host.
 */
export type HostAsks = { "type": "secret", text: string, } | { "type": "confirm", text: string, } | { "type": "notice", text: string, } | { "type": "install", path: string, megabytes: number, } | { "type": "lend", account: string, };

/**
 * Each is an address, as `workspace_set` takes it.
 */
export type HostFolders = { path: string, parent: string | null, 
/**
 * The first 5,000 by name.
 */
folders: Array<string>, };

export type HostPhase = "connecting" | "installing" | "connected" | "reconnecting" | "disconnected";

export type HostQuestion = { id: number, about: HostAsks, };

export type HostStatus = { 
/**
 * Such as `ssh://me@box:2222`. Its folders, chats and approvals have names that start with this.
 */
host: string, phase: HostPhase, 
/**
 * Why it is not connected.
 */
problem: string | null, 
/**
 * Rises when events were missed, as after the host's restart. All that is shown of it must then be loaded again.
 */
restarts: number, question: HostQuestion | null, 
/**
 * The providers whose keys the user has agreed to lend it.
 */
lent: Array<string>, };

export type Hunk = { 
/**
 * It stays the same while other hunks come and go.
 */
id: string, 
/**
 * The number of the hunk's first line before the change, from 1.
 */
oldStart: number, newStart: number, lines: Array<DiffLine>, };

export type ImageUrl = { url: string, };

export type InForce = { 
/**
 * Narrowest source first.
 */
rules: Array<RuleInForce>, directories: Array<DirectoryInForce>, 
/**
 * Those that switch `allowReadOnlyCommands` on.
 */
readOnlyCommands: Array<Source>, };

export type JobInfo = { id: string, chatId: string | null, command: string, startedAt: number, ending: Ending, 
/**
 * Those that it listens on. They are found on Linux only.
 */
ports: Array<number>, };

export type JobOutput = { job: JobInfo, 
/**
 * The end of the output, with its colours.
 */
output: string, };

export type JournalStatus = { 
/**
 * The first look is over, so commands need not wait for it.
 */
ready: boolean, 
/**
 * How far the first look is.
 */
copiedFiles: number, filesToCopy: number, 
/**
 * The calls that wait for it.
 */
waitingCalls: number, usedBytes: number, budgetBytes: number, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type KeySource = "keyring" | "environment" | "session" | "none";

/**
 * The language of the window.
 */
export type Language = "system" | "en" | "zh-CN";

export type LineEnd = "lf" | "crlf" | "cr" | "none";

export type LineKind = "context" | "added" | "removed";

export type McpPrompt = { 
/**
 * What starts a message that uses it: `/mcp__SERVER__PROMPT`.
 */
command: string, name: string, description: string | null, arguments: Array<McpPromptArgument>, };

export type McpPromptArgument = { name: string, description: string | null, required: boolean, };

export type McpResource = { 
/**
 * What stands for it in a message: `@SERVER:URI`.
 */
mention: string, uri: string, name: string, description: string | null, };

export type McpServer = { name: string, 
/**
 * Its URL or command line as written, without its variables and headers.
 */
summary: string, state: McpState, 
/**
 * Why it can't be used, and what to do.
 */
problem: string | null, 
/**
 * `problem` as a type.
 */
notice?: Notice, 
/**
 * Empty unless it is ready.
 */
tools: Array<McpTool>, 
/**
 * Where its tokens are, if it is ready and the user has signed in.
 */
signedIn: KeySource | null, 
/**
 * Its entry is in the user's own settings, so it can be switched off and removed.
 */
editable: boolean, };

export type McpState = "disabled" | "starting" | "ready" | "needsSignIn" | "signingIn" | "failed";

export type McpTool = { 
/**
 * As the model, rules and `tools.exclude` name it.
 */
name: string, description: string, 
/**
 * False if `tools.exclude` in the user's settings covers it.
 */
enabled: boolean, };

export type MenuEntry = { id: string, label: string, items?: Array<MenuEntry>, };

/**
 * What bringing over a worktree's changes, or applying a rehearsal, does to the workspace.
 */
export type Merge = { 
/**
 * Clashes come first, and what is in `.git` or a cache last.
 */
files: Array<MergedFile>, 
/**
 * Those past the first 5,000.
 */
unlisted: number, 
/**
 * The clashes that no choice has settled. While there is one, nothing is written.
 */
conflicts: number, 
/**
 * In the worktree, git or a script took back uncommitted work in these files. Here it stays.
 */
keepsUncommitted: Array<string>, 
/**
 * Nested repositories, build output and closed folders of the worktree, which are not brought over.
 */
notBrought: Array<string>, 
/**
 * Differs once other files would be written, or one of them has changed here. The other side's files may
 * change further, as the log of a job does.
 */
version: string, 
/**
 * Once it is made: the writes that failed.
 */
failures: Array<Failure>, };

export type MergedFile = { path: string, kind: ChangeKind, entry: EntryKind, 
/**
 * Of the new file, or of the one that is deleted.
 */
size: number, modes: [number, number] | null, 
/**
 * From the file as it is now. With a clash, to both sides between markers, or to what overwriting would make.
 */
diff: FileDiff | null, 
/**
 * It was changed on both sides, and gets both changes.
 */
isMerged: boolean, clash: Clash | null, left: boolean, overwrites: boolean, 
/**
 * The `.git` or the cache that holds it.
 */
bulk: string | null, };

export type Mode = "plan" | "ask" | "edit" | "auto" | "full";

export type ModelChoice = { 
/**
 * A name under `providers` in the settings, or a provider's id.
 */
account: string, model: string, };

/**
 * A field is None where neither the provider nor the catalogue says.
 */
export type ModelInfo = { id: string, name: string, contextWindow: number | null, maxOutputTokens: number | null, images: boolean | null, tools: boolean | null, reasoning: boolean | null, price: Price | null, };

export type Moved = { from: string, to: string, };

/**
 * Something that Belay did or saw. A `cause` is an error's own message, and stays in English.
 */
export type Notice = { "type": "fallbackTookOver", old: string, new: string, } | { "type": "modelRepeats" } | { "type": "replyEmpty" } | { "type": "replyFiltered" } | { "type": "imageRefused" } | { "type": "reasoningRefused" } | { "type": "schemaRefused", tool: string, } | { "type": "parameterRefused", model: string, parameter: string, } | { "type": "nativeToolsRefused", model: string, } | { "type": "balanceLimitsReplies", tokens: number, } | { "type": "spendingNotCounted", model: string, } | { "type": "changeOnlyClaimed" } | { "type": "commandNotPassed", command: string, } | { "type": "callNotMade" } | { "type": "nothingChanged" } | { "type": "messageNotExpanded", cause: string, } | { "type": "queueWaits", cause: string, } | { "type": "recordDamaged", cause: string, } | { "type": "waitingForJob" } | { "type": "jobEndedWithRun", id: string, command: string, } | { "type": "commitsUndone", branch: string, commit: string, } | { "type": "reverted", paths: string, } | { "type": "undone", paths: string, } | { "type": "redone", paths: string, } | { "type": "filesStayed", paths: string, } | { "type": "writesCutShort" } | { "type": "branchOpened" } | { "type": "oldBudgetHolds" } | { "type": "broughtOver", paths: string, } | { "type": "mergeUndone", paths: string, } | { "type": "mergeRedone", paths: string, } | { "type": "conflictsMarked", paths: string, } | { "type": "worktreeRemoved" } | { "type": "workKeptInGit", names: string, } | { "type": "workKeptInFolder", path: string, } | { "type": "hookSays", text: string, } | { "type": "hookFailed", event: string, command: string, status: number, output: string, } | { "type": "hookTimedOut", event: string, command: string, seconds: number, } | { "type": "hookStopped", event: string, command: string, } | { "type": "hookPrintedBadJson", event: string, command: string, cause: string, } | { "type": "hookDidNotRun", event: string, command: string, cause: string, } | { "type": "hookKeyIgnored", event: string, command: string, key: string, } | { "type": "hookMatchesNothing", event: string, matcher: string, } | { "type": "hookLeftOut", event: string, cause: string, } | { "type": "guardAsksInstead", event: string, command: string, cause: string, } | { "type": "guardKeepsMessages", command: string, cause: string, } | { "type": "hookStillChecking" } | { "type": "hookKeptMessage", reason: string, message: string, } | { "type": "startHookObjects", reason: string, } | { "type": "stopHookSendsBack", reason: string, } | { "type": "stopHookOverruled", times: number, reason: string, } | { "type": "folderNotTrusted", part: string, } | { "type": "folderChanged", part: string, } | { "type": "onlyRestrictionsHold", part: string, } | { "type": "fileLeftOut", path: string, cause: string, } | { "type": "folderTooFull", path: string, limit: number, } | { "type": "inFile", path: string, note: Notice, } | { "type": "notUnderstood", cause: string, } | { "type": "keysWithoutEffect", keys: string, } | { "type": "ruleLeftOut", rule: string, cause: string, } | { "type": "ruleWidened", rule: string, cause: string, } | { "type": "importLeftOut", import: string, cause: string, } | { "type": "replacedBy", path: string, } | { "type": "aboveTheWorkspace" } | { "type": "toolAsksEachTime", tools: string, } | { "type": "keptOutByRule" } | { "type": "onlyForFiles", globs: string, } | { "type": "allowedToolsIgnored" } | { "type": "agentKeepsModel", agent: string, model: string, } | { "type": "pluginNotFound", path: string, } | { "type": "pluginPartLeftOut", cause: string, } | { "type": "pluginHooksLeftOut", event: string, path: string, cause: string, } | { "type": "toolNameTaken", tool: string, } | { "type": "languageServerFailed", server: string, cause: string, } | { "type": "languageServerSlow", server: string, } | { "type": "discoveryFailed", command: string, cause: string, } | { "type": "discoveredNameUnfit", tool: string, } | { "type": "browserNotFound", name: string, } | { "type": "mcpSchemaUnfit", tool: string, server: string, } | { "type": "mcpUnavailable", server: string, cause: string, } | { "type": "mcpRestarted", server: string, cause: string, } | { "type": "mcpSigningIn", server: string, } | { "type": "mcpNeedsSignIn", server: string, } | { "type": "mcpSignInFailed", server: string, cause: string, };

export type Origin = "you" | "edit" | "command" | "uncertain" | "undo" | "redo" | "restore" | "merge" | "worktree";

/**
 * Some whole turns of a chat.
 */
export type Page = { events: Array<ChatEvent>, 
/**
 * Where the page before this one ends. None at the chat's start.
 */
earlier: number | null, };

/**
 * A few words on one part of a command line.
 */
export type PartNote = { "type": "hazard", hazard: Hazard, } | { "type": "unclear", hazard: Hazard, } | { "type": "yourRule", rule: string, } | { "type": "yourRuleAsks", rule: string, } | { "type": "noRule" } | { "type": "noRuleForNetwork" } | { "type": "noRuleForGit" } | { "type": "noRuleForFullAccess" } | { "type": "wantsNetwork" } | { "type": "wantsGit" } | { "type": "wantsFullAccess" } | { "type": "planModeAsks" } | { "type": "sandboxed" } | { "type": "everydayGit" } | { "type": "deletesCovered" } | { "type": "onlyReads" } | { "type": "noProgram" } | { "type": "writes", path: string, } | { "type": "readsSecret", path: string, };

export type PartNotes = Array<PartNote>;

/**
 * One simple command of a command line, as the dialog lists it.
 */
export type PartVerdict = { text: string, standing: Standing, 
/**
 * A few words: `deletes files`, `no rule · writes gen.log`, `your rule: pytest`.
 */
note: string, 
/**
 * What `note` is made of.
 */
notes: Array<PartNote>, };

export type Picked = { path: string | null, };

export type Plugin = { 
/**
 * As the settings have it.
 */
path: string, name: string, enabled: boolean, 
/**
 * Its servers and hooks, and what its commands allow.
 */
effects: Array<TrustEffect>, 
/**
 * The names of its skills and commands.
 */
commands: Array<string>, agents: Array<string>, 
/**
 * What is left out of it, and why.
 */
problems: Array<string>, };

export type Preferences = { theme: Theme, language: Language, editor: Editor, 
/**
 * A tone when a turn ends or waits.
 */
sound: boolean, 
/**
 * The mode of a new chat.
 */
defaultMode: Mode, 
/**
 * A command that asks is rehearsed at once.
 */
rehearseCommands: boolean, 
/**
 * Model replies in one turn.
 */
maxSteps: number, allowReadOnlyCommands: boolean, 
/**
 * A turn pauses once it has cost this much.
 */
spendingLimitUsd: number | null, fallbackModel: ModelChoice | null, undoFileLimitMb: number, undoBudgetMb: number, };

/**
 * US dollars for a million tokens.
 */
export type Price = { input: number, output: number, cacheRead: number | null, cacheWrite: number | null, };

export type Problem = { 
/**
 * From 1.
 */
line: number, message: string, 
/**
 * The line as the server saw it. A view of another version of the file can tell by it.
 */
text: string, };

export type Provider = "anthropic" | "openai" | "openai-compatible" | "openrouter" | "deepseek" | "gemini" | "vertex" | "bedrock" | "ollama" | "lmstudio" | "azure" | "mistral" | "xai" | "groq" | "qwen" | "kimi" | "glm";

export type ProviderInfo = { id: Provider, name: string, 
/**
 * None where the user names the server, or the region does.
 */
defaultBaseUrl: string | null, needsKey: boolean, keyVariable: string | null, };

/**
 * A message that the user typed during a turn.
 */
export type Queued = { id: string, text: string, 
/**
 * It reaches the model at the running turn's next step. Otherwise it opens a turn once that one is done.
 */
steers: boolean, 
/**
 * An earlier turn left it behind, so it waits until the user sends it.
 */
parked: boolean, 
/**
 * As `data:` URLs.
 */
images?: Array<string>, };

/**
 * Why something stays as it is.
 */
export type Reason = "uncertain" | "lastCopy" | "changedSince" | "mixedEncodings" | "together" | "inUse" | "occupied" | "noCopy" | "cannotSave" | "notEmpty" | "left";

/**
 * Why a call was not let through. The sentence is an order to the model, so a host words it anew for the user.
 */
export type Refusal = { "type": "byUser" } | { "type": "byUserWithWords", words: string, } | { "type": "unattended" } | { "type": "byRule", rule: string, } | { "type": "byHook", reason: string, } | { "type": "blocked", hazard: Hazard | null, cause: string, } | { "type": "editInPlanMode" } | { "type": "accessInPlanMode" } | { "type": "noSandboxInPlanMode" };

/**
 * A hunk of a file's diff, or without one all of that file.
 */
export type RefusedPart = { path: string, hunk?: string, };

/**
 * How the rehearsal of a command stands, while its approval waits.
 */
export type Rehearsal = { "type": "offered", } | { "type": "running", } | { "type": "failed", error: Failure, } | { "type": "done", 
/**
 * The end of it, with its colours.
 */
output: string, ending: Ending, changes: Merge, caveats: Array<Caveat>, };

/**
 * Where the work of a removed worktree is now.
 */
export type Removal = { 
/**
 * How many files had a version that only the project's history has now.
 */
inHistory: number, 
/**
 * The branches and other references that hold its commits.
 */
inGit: Array<string>, 
/**
 * The folder with what the history can't hold: nested repositories, links and huge files.
 */
movedTo: string | null, };

export type Review = { files: Array<ReviewFile>, base: string | null, 
/**
 * The chat's files that are left out since they are committed.
 */
committed: number, 
/**
 * Files past the first 5,000, nested repositories, and names that are not Unicode.
 */
unlisted: number, };

export type ReviewFile = { path: string, renamedFrom: string | null, 
/**
 * Changes whenever either side does.
 */
version: string, 
/**
 * Git's modes before and after, if they differ.
 */
modes: [number, number] | null, review: FileReview, 
/**
 * Only of a chat's changes.
 */
changed: ChangedFile | null, 
/**
 * Git ignores it, or it is in a nested repository.
 */
isIgnored: boolean, 
/**
 * The new side is the file as it is now.
 */
isOnDisk: boolean, isTooLarge: boolean, isDeferred: boolean, };

export type ReviewScope = { "type": "changes", chatId: string, span: Span, } | { "type": "uncommitted" } | { "type": "branch", base: string | null, };

/**
 * A rule as users write it in their settings.
 */
export type Rule = string | { command: string, access?: Access, 
/**
 * Matches this command only, with no further words.
 */
exact?: boolean, } | { matches: string, } | { edit: string, } | { read: string, } | { tool: string, } | { host: string, };

export type RuleInForce = { source: Source, list: RuleList, rule: Rule, };

export type RuleList = "allow" | "ask" | "deny";

export type SavedRule = { scope: Scope, list: RuleList, rule: Rule, };

/**
 * Where a rule holds.
 */
export type Scope = "chat" | "workspace" | "everywhere";

export type SearchBackEnd = { "provider": "searxng", url: string, } | { "provider": "brave", 
/**
 * In place of Brave's own.
 */
baseUrl?: string, };

export type Sent = { chatId: string, };

/**
 * A new value for one key of `settings.json`.
 */
export type SettingChange = { 
/**
 * From the root, as in `["web", "browser"]`.
 */
keys: Array<string>, 
/**
 * Null removes the key, so that its default holds.
 */
value: JsonValue, };

/**
 * From the desktop around the page.
 */
export type Signal = { "type": "menu", id: string, } | { "type": "folder", path: string, } | { "type": "closing", turns: boolean, };

export type SkillInfo = { name: string, description: string, 
/**
 * Of its `SKILL.md`: relative in the workspace, and absolute elsewhere.
 */
path: string, origin: SkillOrigin, };

export type SkillOrigin = "plugin" | "user" | "workspace";

export type Skipped = { path: string, reason: Reason, becauseOf: string | null, };

export type SlashCommand = { 
/**
 * Without the slash.
 */
name: string, description: string, argumentHint: string | null, origin: SkillOrigin, };

export type Source = "chat" | "workspace" | "folder" | "everywhere";

/**
 * Some turns of a chat. Turns count from 1.
 */
export type Span = { "type": "chat" } | { "type": "lastTurn" } | { "type": "turn", "turn": number } | { "type": "since", "turn": number } | { "type": "merge" };

export type Standing = "allowed" | "asks" | "risky";

/**
 * What a chat and its sub-tasks have used and done. Turns that were rewound do not count.
 */
export type Stats = { turns: number, 
/**
 * Those that the model answered.
 */
requests: number, 
/**
 * The cached ones included.
 */
inputTokens: number, cachedTokens: number, outputTokens: number, 
/**
 * Null where the model has no known price.
 */
costUsd: number | null, 
/**
 * By the tool's name.
 */
tools: { [key in string]: ToolStats }, files: FileStats, };

export type Subject = { "type": "command" } & CommandApproval | { "type": "edit", diffs: Array<FileDiff>, } | { "type": "read", paths: Array<string>, } | { "type": "question", question: string, options: Array<string>, } | { "type": "web", url: string, host: string, private: boolean, arguments: JsonValue, 
/**
 * The sandboxed command that waits to reach the host. Allowing it holds for the chat, until Belay quits.
 */
command?: string, } | { "type": "call", arguments: JsonValue, };

export type Success = { success: boolean, };

/**
 * One thing that Belay could take over.
 */
export type TakeOver = { 
/**
 * Names exactly this content, for [`Engine::take_over`].
 */
id: string, kind: FoundKind, 
/**
 * The file that has it.
 */
path: string, 
/**
 * A server's or plugin's name, a list of rules, or a hook's event.
 */
name: string, 
/**
 * All that would be saved.
 */
text: string, 
/**
 * They stand where the file has keys or tokens. The user has to set them.
 */
variables: Array<string>, };

/**
 * `telemetry` in the settings.
 */
export type TelemetrySettings = { 
/**
 * The base URL of a collector that takes OTLP over HTTP. Without one, nothing is recorded or sent.
 */
endpoint?: string, };

export type TerminalInfo = { id: string, 
/**
 * The shell's name.
 */
name: string, 
/**
 * The number of bytes that it has put out so far.
 */
written: number, 
/**
 * A program other than the shell has the terminal. Never true on Windows.
 */
isBusy: boolean, };

export type TerminalText = { 
/**
 * In base64.
 */
data: string, 
/**
 * Where the next read starts.
 */
next: number, 
/**
 * Set once the shell has ended and all was read.
 */
exitCode: number | null, };

export type Theme = "system" | "light" | "dark";

export type Todo = { content: string, status: TodoStatus, };

export type TodoStatus = "pending" | "in_progress" | "completed";

export type ToolStats = { calls: number, failed: number, 
/**
 * Stopped, denied, or skipped after a denial.
 */
cancelled: number, durationMs: number, };

/**
 * A chat so far. Live events with a higher `seq` continue it.
 */
export type Transcript = { seq: number, events: Array<ChatEvent>, 
/**
 * Where the page before this one ends, if only the last page was asked for and there is more.
 */
earlier?: number, };

/**
 * A workspace's `.belay`, and those files of other agents that run or allow something, as they are now.
 */
export type Trust = { 
/**
 * Names this content, for [`Workspace::set_trusted`].
 */
fingerprint: string, trusted: boolean, 
/**
 * The user trusted an earlier content.
 */
changed: boolean, 
/**
 * The parts that are off, and those that are still trusted and so run, such as `.belay` and `.mcp.json`.
 */
off: Array<string>, on: Array<string>, files: Array<string>, effects: Array<TrustEffect>, 
/**
 * Why the files can't be read, and so can't be trusted.
 */
problem: Failure | null, };

/**
 * One thing that a configuration would run or allow.
 */
export type TrustEffect = { kind: TrustEffectKind, 
/**
 * A server's name, a hook's event and matcher, or a setting's key.
 */
name: string, 
/**
 * The command line, address, rule or path.
 */
text: string, };

export type TrustEffectKind = "server" | "hook" | "toolCommand" | "rule" | "directory" | "variable";

/**
 * Something that a command names to delete, move or overwrite, and of which no copy can be made.
 */
export type Uncovered = { path: string, 
/**
 * Of all that is there.
 */
bytes: number, };

export type UndoOutcome = { 
/**
 * These were written, and exist.
 */
restored: Array<string>, deleted: Array<string>, moved: Array<Moved>, 
/**
 * All that was left, other than by a failure. A file that is restored too went back only in part.
 */
skipped: Array<Skipped>, 
/**
 * Those among the skipped that overwriting would take, and those that no choice would.
 */
conflicts: Array<string>, notCovered: Array<string>, failures: Array<Failure>, 
/**
 * Those that were taken back.
 */
commits?: Commits, };

export type UndoPreview = { 
/**
 * The changes that would be taken back, or for a redo brought back.
 */
files: Array<ChangedFile>, 
/**
 * Paths that the journal does not cover, if a command ran that could have changed them.
 */
notCovered: Array<string>, branch: BranchChange | null, 
/**
 * The turns of the chat that a redo would bring back.
 */
turns: number, commits?: Commits, };

export type Undoable = "yes" | "ifChosen" | "conflict" | "notCovered";

export type Update = { 
/**
 * The chat as it is now, when a turn starts or ends, or an approval opens or closes. A sub-task has none.
 */
chat?: ChatSummary, 
/**
 * When a turn ends, since its commands may have switched the branch.
 */
workspace?: WorkspaceInfo, 
/**
 * None for the approval of a command that the user ran outside any chat.
 */
chatId: string | null, 
/**
 * Rises with each event, also across restarts. A transcript holds all of its chat's events up to its own `seq`.
 */
seq: number, event: ChatEvent, };

export type WebHit = { title: string, url: string, };

export type WebInfo = { settings: WebSettings, 
/**
 * Where the search back end's key is.
 */
key: KeySource, 
/**
 * The program that `browser_action` starts. Without one the tool is not offered.
 */
foundBrowser: string | null, };

/**
 * `web` in the settings.
 */
export type WebSettings = { 
/**
 * Without one there is no `web_search`.
 */
search?: SearchBackEnd, 
/**
 * A full path, or a name on the PATH. Without one, Belay looks for Chrome, Chromium and Edge.
 */
browser?: string, };

export type WorkspaceInfo = { path: string, name: string, branch: string | null, };

export type Worktree = { id: string, 
/**
 * The folder in which its chat works.
 */
path: string, 
/**
 * None for a plain copy.
 */
branch: string | null, 
/**
 * None if a kill came before its chat was stored.
 */
chatId: string | null, 
/**
 * The chat's, which may be among the deleted ones.
 */
title: string | null, 
/**
 * Shared by those in which one request was tried with several models.
 */
trial: string | null, 
/**
 * Up to 20 things that it did not get, such as caches. Folders end in `/`.
 */
leftOut: Array<string>, madeAt: number, 
/**
 * Its folder was deleted by hand.
 */
isMissing: boolean, };

export type WriteProgress = { 
/**
 * In files, folders and links. Both are 0 while the writes are planned.
 */
done: number, total: number, 
/**
 * What was written is being put back.
 */
isStopping: boolean, 
/**
 * False once something is written that is not safe to put back: a move, a database or a huge file.
 */
canStop: boolean, };
