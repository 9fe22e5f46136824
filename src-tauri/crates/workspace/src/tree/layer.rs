//! Reading the upper folder of an overlay, in which the kernel has noted all that a command changed.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::path::Path;

use super::{Layer, Node};
use crate::FileSystemService;

/// On a folder that was made anew, through which nothing of the old one shows.
const OPAQUE: &str = "user.overlay.opaque";

impl Layer {
    /// It opens to their owner the entries of `upper` that the command has closed.
    pub fn read(upper: &Path, workspace: &FileSystemService) -> io::Result<Self> {
        let mut reader = Reader { upper, workspace, layer: Self::default() };
        fs::set_permissions(upper, Permissions::from_mode(0o700))?;
        reader.read_folder(Path::new(""), false)?;
        Ok(reader.layer)
    }
}

struct Reader<'a> {
    upper: &'a Path,
    workspace: &'a FileSystemService,
    layer: Layer,
}

impl Reader<'_> {
    fn read_folder(&mut self, folder: &Path, is_opaque: bool) -> io::Result<()> {
        let entries = self.upper.join(folder).read_dir()?.collect::<io::Result<Vec<_>>>()?;
        for entry in entries {
            let (path, metadata) = (folder.join(entry.file_name()), entry.metadata()?);
            let (kind, mode) = (metadata.file_type(), metadata.mode() & 0o7777);
            if !kind.is_dir() && !kind.is_file() && !kind.is_symlink() {
                // A character device marks a deletion.
                self.layer.has_special_files |= !kind.is_char_device();
                self.remove(&path);
                continue;
            }
            let needed = if kind.is_dir() { 0o700 } else { 0o400 };
            if mode & needed != needed {
                fs::set_permissions(entry.path(), Permissions::from_mode(mode | needed))?;
            }
            self.layer.written.insert(path.clone(), mode);
            if kind.is_dir() {
                let is_marked = rustix::fs::getxattr(entry.path(), OPAQUE, &mut [0; 8][..]).is_ok();
                self.read_folder(&path, is_opaque || is_marked)?;
            } else {
                if metadata.nlink() > 1 || self.has_other_names(&path) {
                    self.layer.hard_linked.push(path.clone());
                }
                self.remove_contents(&path);
            }
        }
        if is_opaque {
            self.remove_contents(folder);
        }
        Ok(())
    }

    fn remove(&mut self, path: &Path) {
        if self.layer.written.contains_key(path) || !self.layer.removed.insert(path.into()) {
            return;
        }
        if self.has_other_names(path) {
            self.layer.hard_linked.push(path.into());
        }
        self.remove_contents(path);
    }

    fn remove_contents(&mut self, path: &Path) {
        if let Some(Node::Folder { .. }) = self.workspace.node(path) {
            self.workspace.entries(path).into_iter().flatten().for_each(|inner| self.remove(&inner));
        }
    }

    fn has_other_names(&self, path: &Path) -> bool {
        self.workspace.root().join(path).symlink_metadata().is_ok_and(|file| !file.is_dir() && file.nlink() > 1)
    }
}
