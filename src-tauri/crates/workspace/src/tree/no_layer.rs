//! Only Linux has overlays.

use std::io;
use std::path::Path;

use super::Layer;
use crate::FileSystemService;

impl Layer {
    pub fn read(_upper: &Path, _workspace: &FileSystemService) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
