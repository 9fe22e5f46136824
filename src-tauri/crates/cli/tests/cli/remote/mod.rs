//! Folders on another machine: the window's end in this process, and the real `belay remote` behind a command prefix.
//! `tests/e2e` has the same over a real `sshd`.

mod cuts;
mod files;
mod installing;
mod lending;
mod scene;
