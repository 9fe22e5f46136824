CREATE TABLE chats (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    title TEXT NOT NULL,
    -- Set for a sub-task.
    parent TEXT REFERENCES chats (id),
    -- JSON. The user can change both while a turn holds the chat, so they are not entries.
    mode TEXT NOT NULL,
    rules TEXT NOT NULL DEFAULT '[]',
    pinned INTEGER NOT NULL DEFAULT 0,
    unread INTEGER NOT NULL DEFAULT 0,
    deleted INTEGER NOT NULL DEFAULT 0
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

-- Without it, erasing a chat scans the table once for each entry.
CREATE INDEX entries_by_parent ON entries (parent);

-- What the user and the model said, for searching without reading every tool's output.
CREATE TABLE said (
    chat_id TEXT NOT NULL REFERENCES chats (id),
    text TEXT NOT NULL
) STRICT;
CREATE INDEX said_by_chat ON said (chat_id);
CREATE TRIGGER user_said AFTER INSERT ON entries
WHEN new.body GLOB '{"type":"user"*' OR new.body GLOB '{"type":"steer"*' BEGIN
    INSERT INTO said VALUES (new.chat_id, new.body ->> 'text');
END;
CREATE TRIGGER model_said AFTER INSERT ON entries WHEN new.body GLOB '{"type":"reply"*' BEGIN
    INSERT INTO said SELECT new.chat_id, text FROM (
        SELECT iif(value ->> 'name' = 'attempt_completion', value ->> '$.arguments.result', value ->> 'text') AS text
        FROM json_each(new.body, '$.reply.blocks') WHERE value ->> 'type' != 'reasoning'
    ) WHERE text != '';
END;

CREATE TABLE queue (
    id TEXT PRIMARY KEY,
    chat_id TEXT NOT NULL REFERENCES chats (id),
    text TEXT NOT NULL,
    steers INTEGER NOT NULL
) STRICT;

CREATE TABLE recent_workspaces (
    path TEXT PRIMARY KEY
) STRICT;
