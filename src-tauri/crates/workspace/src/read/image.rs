//! Images, in a form that every provider takes.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult};

/// The strictest limits of any provider: Anthropic's side in a long chat, and Bedrock's size.
const MAX_SIDE: u32 = 2_000;
const MAX_BYTES: usize = 3_500_000;
const JPEG_QUALITY: u8 = 85;

pub struct Image {
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
    /// The file's format and size, and the size that it was scaled to.
    pub description: String,
}

/// The media type of an image that can be shown.
pub fn image_type(bytes: &[u8]) -> Option<&'static str> {
    let format = image::guess_format(bytes).ok().filter(|format| format.reading_enabled() && !crate::is_text(bytes));
    format.map(|format| format.to_mime_type())
}

impl Image {
    pub fn fit(bytes: &[u8]) -> Result<Self, String> {
        fit(bytes).map_err(|error| format!("the image is damaged or too large ({error})"))
    }
}

fn fit(bytes: &[u8]) -> ImageResult<Image> {
    let format = image::guess_format(bytes)?;
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
    image::Limits::default().reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    // Decoded even if it can go as it is: a provider would refuse the whole request over a damaged one.
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    let mut description = format!("{} {}×{}", format!("{format:?}").to_uppercase(), picture.width(), picture.height());
    if picture.width().max(picture.height()) > MAX_SIDE {
        picture = picture.thumbnail(MAX_SIDE, MAX_SIDE);
        description += &format!(", scaled to {}×{}", picture.width(), picture.height());
    } else if bytes.len() <= MAX_BYTES && matches!(format, ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP) {
        return Ok(Image { media_type: format.to_mime_type(), bytes: bytes.into(), description });
    }
    let mut encoded = Vec::new();
    if format != ImageFormat::Jpeg {
        picture.to_rgba8().write_to(&mut Cursor::new(&mut encoded), ImageFormat::Png)?;
        if encoded.len() <= MAX_BYTES {
            return Ok(Image { media_type: "image/png", bytes: encoded, description });
        }
        encoded.clear();
    }
    picture.to_rgb8().write_with_encoder(JpegEncoder::new_with_quality(&mut encoded, JPEG_QUALITY))?;
    Ok(Image { media_type: "image/jpeg", bytes: encoded, description })
}
