CREATE TABLE chats (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    title TEXT NOT NULL,
    -- Set for a sub-task.
    parent TEXT REFERENCES chats (id),
    -- JSON. The user can change both while a turn holds the chat, so they are not entries.
    mode TEXT NOT NULL,
    rules TEXT NOT NULL DEFAULT '[]'
) STRICT;
CREATE INDEX chats_by_workspace ON chats (workspace);

CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    chat_id TEXT NOT NULL REFERENCES chats (id),
    parent INTEGER REFERENCES entries (id),
    at INTEGER NOT NULL,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX entries_by_chat ON entries (chat_id, id);

CREATE TABLE queue (
    id TEXT PRIMARY KEY,
    chat_id TEXT NOT NULL REFERENCES chats (id),
    text TEXT NOT NULL,
    steers INTEGER NOT NULL
) STRICT;

CREATE TABLE recent_workspaces (
    path TEXT PRIMARY KEY
) STRICT;
