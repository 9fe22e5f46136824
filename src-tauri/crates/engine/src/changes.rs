//! Reviewing and undoing what a chat changed.
