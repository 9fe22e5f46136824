//! Belay as a library: settings, workspaces and chats.
