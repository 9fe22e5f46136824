/** Only this folder calls Tauri. Each function rejects with a `Failure`. */

import { Channel, invoke } from "@tauri-apps/api/core";
import type * as T from "./generated";

export type * from "./generated";

export const api = {
  subscribe: (onBatch: (batch: T.Envelope[]) => void) =>
    invoke<void>("events_subscribe", { channel: new Channel(onBatch) }),
  appState: () => invoke<T.AppState>("app_state"),
  pickWorkspace: () => invoke<{ path: string | null }>("workspace_pick"),
  setWorkspace: (path: string) => invoke<unknown>("workspace_set", { path }),
  openLink: (url: string) => invoke<void>("link_open", { url }),

  chats: () => invoke<T.ChatSummary[]>("chat_list"),
  openChat: (chatId: string) => invoke<T.Transcript>("chat_open", { chatId }),
  openLastPage: (chatId: string) => invoke<T.Transcript>("chat_open", { chatId, paged: true }),
  page: (chatId: string, end: number) => invoke<T.Page>("chat_page", { chatId, end }),
  totals: (chatId: string, end: number) => invoke<T.ChatEvent[]>("chat_totals", { chatId, end }),
  send: (chatId: string | null, text: string, mode: T.Mode, images?: string[]) =>
    invoke<{ chatId: string }>("chat_send", { chatId, text, mode, images }),
  enqueue: (chatId: string, text: string, steers: boolean) => invoke<void>("chat_enqueue", { chatId, text, steers }),
  sendQueued: (chatId: string) => invoke<void>("chat_send_queued", { chatId }),
  dequeue: (chatId: string, id: string) => invoke<void>("chat_dequeue", { chatId, id }),
  stop: (chatId: string) => invoke<void>("chat_stop", { chatId }),
  setMode: (chatId: string, mode: T.Mode) => invoke<void>("chat_set_mode", { chatId, mode }),
  rerun: (chatId: string, callId: string, access: T.Access) => invoke<void>("chat_rerun", { chatId, callId, access }),
  approvals: () => invoke<T.Approval[]>("approval_list"),
  answer: (id: string, answer: T.Answer) => invoke<void>("approval_answer", { id, answer }),

  changes: (chatId: string, span: T.Span) => invoke<T.Changes>("changes_list", { chatId, span }),
  review: (chatId: string, span: T.Span, path: string) =>
    invoke<T.FileReview>("changes_review", { chatId, span, path }),
  keep: (chatId: string, span: T.Span, path?: string, hunk?: string) =>
    invoke<void>("changes_keep", { chatId, span, path, hunk }),
  revert: (chatId: string, span: T.Span, path?: string, hunk?: string) =>
    invoke<T.UndoOutcome>("changes_revert", { chatId, span, path, hunk }),
  previewUndo: (chatId: string, span: T.Span, choices: T.Choices) =>
    invoke<T.UndoPreview>("undo_preview", { chatId, span, choices }),
  undo: (chatId: string, span: T.Span, choices: T.Choices) =>
    invoke<T.UndoOutcome>("undo_apply", { chatId, span, choices }),
  previewRedo: (chatId: string, choices: T.Choices) => invoke<T.UndoPreview>("redo_preview", { chatId, choices }),
  reviewRedo: (chatId: string, path: string) => invoke<T.FileReview>("redo_review", { chatId, path }),
  redo: (chatId: string, choices: T.Choices) => invoke<T.UndoOutcome>("undo_redo", { chatId, choices }),
  rewind: (chatId: string, turn: number, files: T.Choices | null) =>
    invoke<T.UndoOutcome>("chat_rewind", { chatId, turn, files }),
  branches: (chatId: string) => invoke<T.ChatBranch[]>("chat_branches", { chatId }),
  openBranch: (chatId: string, id: number) => invoke<void>("chat_open_branch", { chatId, id }),
  journalStatus: () => invoke<T.JournalStatus>("journal_status"),
  previewBudget: (megabytes: number) => invoke<T.BudgetPreview>("undo_budget_preview", { megabytes }),

  filesWithHistory: () => invoke<T.HistoryFile[]>("history_files"),
  versions: (path: string) => invoke<T.FileVersion[]>("history_list", { path }),
  reviewVersion: (path: string, version: string, base?: string) =>
    invoke<T.FileReview>("history_review", { path, version, base }),
  restoreVersion: (path: string, version: string) => invoke<void>("history_restore", { path, version }),

  indexMentions: () => invoke<void>("mention_index"),
  findMentions: (query: string) => invoke<string[] | null>("mention_find", { query }),
  onDrop: (take: (dropped: T.Attachment[]) => void) => invoke<void>("drops_subscribe", { channel: new Channel(take) }),
  copiedFiles: () => invoke<T.Attachment[]>("clipboard_files"),
  copiedImage: () => invoke<string | null>("clipboard_image"),

  listFiles: (path: string) => invoke<{ files: T.FileEntry[] }>("fs_list_files", { path }),
  readFile: (path: string) => invoke<{ content: string }>("fs_read_file", { path }),
  readImage: (path: string) => invoke<{ url: string }>("fs_read_image", { path }),
  encoding: (path: string) => invoke<T.FileEncoding>("fs_encoding_get", { path }),
  setEncoding: (path: string, encoding: string | null) => invoke<void>("fs_encoding_set", { path, encoding }),
  setDefaultEncoding: (encoding: string | null) => invoke<void>("fs_default_encoding_set", { encoding }),
  exists: (path: string) => invoke<{ exists: boolean }>("fs_exists", { path }),
  writeFile: (path: string, content: string) => invoke<unknown>("fs_write_file", { path, content }),
  makeFolder: (path: string) => invoke<unknown>("fs_mkdir", { path }),
  watch: (folders: string[], onChange: () => void) =>
    invoke<void>("fs_watch", { folders, channel: new Channel(onChange) }),
  openInEditor: (path: string) => invoke<void>("fs_open", { path }),

  exec: (command: string) => invoke<T.CommandOutput>("exec_command", { command }),
  jobs: () => invoke<T.JobInfo[]>("job_list"),
  readJob: (id: string) => invoke<T.JobOutput>("job_read", { id }),
  stopJob: (id: string) => invoke<void>("job_stop", { id }),

  preferences: () => invoke<T.Preferences>("preferences_get"),
  setPreferences: (preferences: T.Preferences) => invoke<void>("preferences_set", { preferences }),
  openLogs: () => invoke<void>("logs_open"),
  setZoom: (factor: number) => invoke<void>("zoom_set", { factor }),
  rules: (chatId: string | null) => invoke<T.SavedRule[]>("rule_list", { chatId }),
  removeRule: (chatId: string | null, rule: T.SavedRule) => invoke<void>("rule_remove", { chatId, rule }),
  directories: () => invoke<string[]>("directory_list"),
  addDirectory: (path: string) => invoke<void>("directory_add", { path }),
  removeDirectory: (path: string) => invoke<void>("directory_remove", { path }),

  providers: () => invoke<T.ProviderInfo[]>("provider_list"),
  accounts: () => invoke<T.AccountInfo[]>("account_list"),
  saveAccount: (name: string, account: T.Account, key: string) =>
    invoke<T.AccountInfo>("account_save", { name, account, key }),
  removeAccount: (name: string) => invoke<void>("account_remove", { name }),
  testAccount: (name: string, model: string) => invoke<void>("account_test", { name, model }),
  models: (name: string) => invoke<T.ModelInfo[]>("model_list", { name }),
  selectModel: (choice: T.ModelChoice) => invoke<void>("model_select", { choice }),
  localServers: () => invoke<T.Provider[]>("local_servers"),
};

/** Tauri rejects with a bare string when it can't read a command's arguments. */
export function asFailure(thrown: unknown): T.Failure {
  if (typeof thrown === "object" && thrown !== null && "code" in thrown && "message" in thrown) {
    return thrown as T.Failure;
  }
  // The window throws a plain Error for what the user got wrong in a form.
  if (thrown instanceof Error && thrown.name === "Error") return { code: "invalid_arguments", message: thrown.message };
  return { code: "internal", message: String(thrown) };
}
