-- JSON: the images of a message that waits.
ALTER TABLE queue ADD COLUMN images TEXT NOT NULL DEFAULT '[]';

-- JSON: what a running step has shown and not yet logged, as of the entry `head`.
CREATE TABLE underway (
    chat_id TEXT PRIMARY KEY REFERENCES chats (id),
    head INTEGER NOT NULL,
    body TEXT NOT NULL
) STRICT;

-- What the user has typed and not sent. The owner is a chat's id, a project's path, or empty.
CREATE TABLE drafts (
    owner TEXT NOT NULL,
    field TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (owner, field)
) STRICT;

-- JSON: a job as it ended, for its card.
CREATE TABLE job_ends (
    chat_id TEXT NOT NULL REFERENCES chats (id),
    body TEXT NOT NULL
) STRICT;
CREATE INDEX job_ends_by_chat ON job_ends (chat_id);
