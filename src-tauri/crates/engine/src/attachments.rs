//! Files and images that the user hands over with a message.

use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use belay_base::{Error, ErrorCode, Result};
use belay_llm::Part;
use belay_workspace::{FileSystemService, Image, decode, image_type, is_text};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Workspace;

const MAX_IMAGES: usize = 20;
const MAX_FILES: usize = 100;
const MAX_IMAGE_BYTES: u64 = 50_000_000;
const MAX_TEXT_BYTES: usize = 200_000;

/// How a dropped or pasted file goes into a message.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
#[non_exhaustive]
pub enum Attachment {
    /// `url` is a `data:` URL.
    Image {
        url: String,
    },
    /// It is in the workspace, where the model can read it.
    Path {
        path: String,
    },
    /// It is outside, so the message has to hold its text.
    Text {
        name: String,
        text: String,
    },
    Refused {
        failure: Error,
    },
}

impl Workspace {
    /// Reads files anywhere on the machine, so the paths must come from the user.
    pub async fn attach(&self, paths: Vec<PathBuf>) -> Result<Vec<Attachment>> {
        let refused = |failure| Attachment::Refused { failure };
        if paths.len() > MAX_FILES {
            let message = "That is more than 100 files. Hand over their folder instead.";
            return Ok(vec![refused(Error::new(ErrorCode::LimitReached, message))]);
        }
        self.blocking(move |workspace| {
            let files = match workspace.load_configuration() {
                Ok(configuration) => configuration.files,
                Err(failure) => return Ok(vec![refused(failure)]),
            };
            Ok(paths.iter().map(|path| attach(&files, path).unwrap_or_else(refused)).collect())
        })
        .await
    }
}

fn attach(files: &FileSystemService, path: &Path) -> Result<Attachment> {
    let name = path.file_name().unwrap_or_default().display().to_string();
    let place = match files.readable(&path.to_string_lossy()) {
        Ok(place) => Some(place),
        Err(error) if error.code == ErrorCode::OutsideWorkspace => None,
        Err(error) if error.code == ErrorCode::IgnoredPath => {
            let message = format!("An ignore file or a rule keeps {name} from the model. Change that to attach it.");
            return Err(Error::new(error.code, message));
        }
        Err(error) => return Err(error),
    };
    let failed = |error| Error::io(&name, &error);
    let metadata = fs::metadata(path).map_err(failed)?;
    let fits = metadata.is_file() && metadata.len() <= MAX_IMAGE_BYTES;
    let bytes = fits.then(|| fs::read(path)).transpose().map_err(failed)?;
    match (bytes, place) {
        (Some(bytes), _) if image_type(&bytes).is_some() => {
            let image = fit(&bytes, &name)?;
            Ok(Attachment::Image { url: data_url(image.media_type, &image.bytes) })
        }
        (_, Some(place)) => Ok(Attachment::Path { path: place.name() + if place.is_dir() { "/" } else { "" } }),
        (Some(bytes), None) if bytes.len() <= MAX_TEXT_BYTES && is_text(&bytes) => {
            Ok(Attachment::Text { name, text: decode(&bytes).into() })
        }
        _ => {
            let message = format!(
                "{name} is outside the workspace, and is neither an image nor a text of up to 200 kB. \
                 Copy it into the workspace first."
            );
            Err(Error::new(ErrorCode::OutsideWorkspace, message))
        }
    }
}

pub(crate) fn parts(images: &[Vec<u8>]) -> Result<Vec<Part>> {
    if images.len() > MAX_IMAGES {
        return Err(Error::new(ErrorCode::LimitReached, "A message takes up to 20 images. Remove some."));
    }
    let part = |(at, bytes): (usize, &Vec<u8>)| {
        let image = fit(bytes, &format!("Image {}", at + 1))?;
        Ok(Part::Image { media_type: image.media_type.into(), data: BASE64_STANDARD.encode(image.bytes) })
    };
    images.iter().enumerate().map(part).collect()
}

pub(crate) fn data_url(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}

fn fit(bytes: &[u8], name: &str) -> Result<Image> {
    Image::fit(bytes).map_err(|cause| {
        Error::new(
            ErrorCode::UnreadableFile,
            format!("{name} can't be sent: {cause}. Leave it out, or save it as a PNG."),
        )
    })
}
