//! Confined access to a workspace's files. Internal to Belay.
//!
//! A [`FileSystemService`] turns a path into a [`Place`], which is known to be
//! inside. A place can be read, searched, or opened as a [`Draft`], whose edits
//! become a [`FileChange`] that is shown before it is applied. The journal sees
//! the same files through [`tree`].

mod accepting;
mod appenders;
mod diff;
mod edit;
mod find;
mod footprint;
mod forms;
mod git;
mod grammars;
mod ignoring;
mod line_map;
mod links;
mod merge;
mod partial;
mod pattern;
mod place;
mod platform;
mod raw_names;
mod read;
mod retry;
mod service;
mod syntax_check;
mod text;
pub mod tree;
mod walk;
mod windows_paths;
mod write;

pub use accepting::{Accepted, RefusedPart, accepted};
pub use diff::{ChangeKind, DiffLine, FileDiff, Hunk, LineDiff, LineEnd, LineKind};
pub use edit::{Draft, Edit, FilePatch, MAX_EDIT_BYTES, PatchAction, parse_patch};
pub use find::{Definitions, Found, FoundLine, Hit, Listed, Matched, Query, SearchOptions, Skipped};
pub use footprint::Footprint;
pub use forms::{as_on_disk, is_same_text};
pub use ignoring::AGENT_IGNORE_FILES;
pub use merge::{TextMerge, has_clash_markers, lacks_a_change, merge_texts, reverts_a_change};
pub use partial::{Replacement, ThreeVersions, carry_over, replacements, with_hunks};
pub use pattern::{PathPattern, is_secret};
pub use place::{Place, real_path, slashed};
pub use read::{Content, Excerpt, Image, Range, Reading, image_type};
pub use service::{FileEntry, FileSystemService, Options};
pub use syntax_check::{SyntaxError, new_syntax_errors};
pub use text::{EncodingSource, FileEncoding, decode, encoding_name, encoding_of, is_text, split_lines};
pub use windows_paths::{from_git_bash, working_folder};
pub use write::FileChange;

/// Names a file's content.
pub fn content_hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_string()
}
