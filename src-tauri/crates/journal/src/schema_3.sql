-- Where git's HEAD was when a command ended. `head` has it from before.
ALTER TABLE actions ADD COLUMN head_after TEXT;
