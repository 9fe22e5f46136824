-- The budget of the last recording. A lower one that would drop versions holds only once the user has accepted it.
ALTER TABLE meta ADD COLUMN budget INTEGER;

-- What a folder keeps when it is moved, as JSON.
ALTER TABLE snapshot ADD COLUMN identity TEXT;

-- Copies that are too large for memory. Each is a file in `large/`, named by its hash.
CREATE TABLE large_copies (
    hash TEXT PRIMARY KEY,
    -- Of that file, and of the content.
    bytes INTEGER NOT NULL,
    size INTEGER NOT NULL
) STRICT;
CREATE TRIGGER large_copy_added AFTER INSERT ON large_copies BEGIN
    UPDATE meta SET used_bytes = used_bytes + new.bytes;
END;
CREATE TRIGGER large_copy_removed BEFORE DELETE ON large_copies BEGIN
    UPDATE meta SET used_bytes = used_bytes - old.bytes;
END;
CREATE VIEW all_copies (hash, bytes) AS
SELECT hash, length(data) FROM copies UNION ALL SELECT hash, bytes FROM large_copies;

-- The paths that a command names, as JSON.
ALTER TABLE actions ADD COLUMN footprint TEXT;
-- Git's branch when the action ended.
ALTER TABLE actions ADD COLUMN branch TEXT;
UPDATE actions SET branch = substr(head, 12, instr(head, ' ') - 12) WHERE head LIKE 'refs/heads/%' AND NOT moved_head;
-- For an undo or redo: the last entry of the chat's log at that time.
ALTER TABLE actions ADD COLUMN chat_head INTEGER;
-- For a write that is still open: its changes up to this one are made.
ALTER TABLE actions ADD COLUMN settled_to INTEGER;

-- Set if the change is the move of a whole folder or a huge file to `path`.
ALTER TABLE changes ADD COLUMN moved_from BLOB;
-- The lines of other changes that this one takes back, where it does not take back all of one. JSON.
ALTER TABLE changes ADD COLUMN parts TEXT NOT NULL DEFAULT '[]';
-- For a redo that overwrote a conflict: the ids of the undo's changes that it stands in for. JSON.
ALTER TABLE changes ADD COLUMN replaces TEXT NOT NULL DEFAULT '[]';
-- A redo has left this change of an undo, and the next redo goes on to the undo before.
ALTER TABLE changes ADD COLUMN passed INTEGER NOT NULL DEFAULT 0;
-- When each side was written, if that is known.
ALTER TABLE changes ADD COLUMN before_at INTEGER;
ALTER TABLE changes ADD COLUMN after_at INTEGER;
CREATE INDEX changes_by_path ON changes (path);
CREATE INDEX moves ON changes (id) WHERE moved_from NOT NULL;
CREATE INDEX uncopied_results ON changes (id) WHERE after GLOB '{"type":"uncopied"*';

-- What the user has kept: some lines of a change, as JSON, or without `part` all of it.
-- The rows of `kept` name hunks by their text. They are turned into these once the workspace is at hand.
CREATE TABLE kept_lines (
    change INTEGER NOT NULL,
    part TEXT
) STRICT;
CREATE INDEX kept_by_change ON kept_lines (change);
