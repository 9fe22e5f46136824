-- `workspace` is the project. A chat that works in another checkout of it names that.
ALTER TABLE chats ADD COLUMN checkout TEXT;

-- A chat without these follows the settings. The model is JSON.
ALTER TABLE chats ADD COLUMN model TEXT;
ALTER TABLE chats ADD COLUMN effort TEXT;

ALTER TABLE queue ADD COLUMN parked INTEGER NOT NULL DEFAULT 0;
-- What waits already was left by a turn that has ended.
UPDATE queue SET parked = 1;
