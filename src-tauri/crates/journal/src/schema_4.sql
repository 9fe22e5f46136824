-- Versions that a removed worktree held. They are in the history of their path, and were never in this folder.
CREATE TABLE shelved (
    action INTEGER NOT NULL REFERENCES actions (id),
    path BLOB NOT NULL,
    state TEXT NOT NULL,
    -- When it was written there.
    at INTEGER NOT NULL
) STRICT;
CREATE INDEX shelved_by_path ON shelved (path);
