CREATE TABLE meta (
    -- Rises with each write to `snapshot`, so that a process knows when its own copy of that is old.
    generation INTEGER NOT NULL,
    used_bytes INTEGER NOT NULL
) STRICT;
INSERT INTO meta VALUES (0, 0);

-- zstd-compressed contents, by their BLAKE3 hash.
CREATE TABLE copies (
    hash TEXT PRIMARY KEY,
    data BLOB NOT NULL
) STRICT;
CREATE TRIGGER copy_added AFTER INSERT ON copies BEGIN
    UPDATE meta SET used_bytes = used_bytes + length(new.data);
END;
CREATE TRIGGER copy_removed BEFORE DELETE ON copies BEGIN
    UPDATE meta SET used_bytes = used_bytes - length(old.data);
END;

-- The workspace at the last look. States are JSON.
CREATE TABLE snapshot (
    path BLOB PRIMARY KEY,
    state TEXT NOT NULL,
    stat TEXT
) STRICT, WITHOUT ROWID;

CREATE TABLE actions (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    chat_id TEXT,
    turn_id TEXT,
    call_id TEXT,
    command TEXT,
    at INTEGER NOT NULL,
    is_open INTEGER NOT NULL DEFAULT 1,
    head TEXT,
    moved_head INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX open_actions ON actions (id) WHERE is_open;
CREATE INDEX actions_by_chat ON actions (chat_id);

CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    action INTEGER NOT NULL REFERENCES actions (id),
    -- An undo's change has a turn only if it took back part of that turn's change to a file.
    turn_id TEXT,
    path BLOB NOT NULL,
    before TEXT NOT NULL,
    after TEXT NOT NULL,
    uncertain INTEGER NOT NULL,
    -- The ids of the changes that this one takes back, as JSON.
    takes_back TEXT NOT NULL,
    taken_back INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX changes_by_action ON changes (action);

-- Hunks that the user has reviewed and kept.
CREATE TABLE kept (
    chat_id TEXT NOT NULL,
    path BLOB NOT NULL,
    hunk TEXT NOT NULL,
    PRIMARY KEY (chat_id, path, hunk)
) STRICT, WITHOUT ROWID;
