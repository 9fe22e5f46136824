//! Fitting instructions into their share of the window.

use belay_base::text::{clip, head};

use super::scope::{Applies, Instructions};

const DESCRIPTION_BYTES: usize = 500;

/// The bytes that instructions may take at a time: about a tenth of the window.
pub(crate) fn room(window: u64) -> usize {
    (window as usize / 10).saturating_mul(4)
}

/// Each file as the model gets it. Short ones stay whole, and the long ones share what is left.
pub(crate) fn quoted_within(files: &[Instructions], room: usize) -> Vec<String> {
    let mut lengths: Vec<_> = files.iter().map(|file| body(file).len()).collect();
    lengths.sort_unstable();
    let (mut left, mut share) = (room, room);
    for (done, length) in lengths.iter().enumerate() {
        share = left / (lengths.len() - done);
        if *length > share {
            break;
        }
        left -= length;
    }
    files.iter().map(|file| quoted(file, share)).collect()
}

fn quoted(file: &Instructions, max_bytes: usize) -> String {
    let text = body(file);
    let rest = if text.len() > max_bytes { "\n(Cut here. Read the file for the rest.)" } else { "" };
    format!("The user's instructions in {:?}\n{}{rest}\n", file.path, head(&text, max_bytes).trim())
}

fn body(file: &Instructions) -> String {
    match &file.applies {
        Applies::IfItFits(about) => format!("Read that file when the work fits: {}", clip(about, DESCRIPTION_BYTES)),
        Applies::ToFiles(globs) => format!("They are for files that match {}.\n{}", globs.join(", "), file.text),
        _ => file.text.clone(),
    }
}
