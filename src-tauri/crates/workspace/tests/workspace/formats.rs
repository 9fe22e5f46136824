//! Telling what a file is, and getting its text.

use std::io::Cursor;

use belay_base::ErrorCode;
use belay_workspace::{Content, Edit};
use image::{ImageFormat, RgbImage};

use crate::scratch::Scratch;

#[test]
fn an_image_is_scaled_to_what_every_provider_takes() {
    let cases = [
        ((10, 9_000), ImageFormat::Png, "PNG 10×9000, scaled to 2×2000", "image/png", (2, 2_000)),
        ((9_000, 1), ImageFormat::Png, "PNG 9000×1, scaled to 2000×1", "image/png", (2_000, 1)),
        ((30, 20), ImageFormat::Jpeg, "JPEG 30×20", "image/jpeg", (30, 20)),
        ((30, 20), ImageFormat::Bmp, "BMP 30×20", "image/png", (30, 20)),
        ((30, 20), ImageFormat::Gif, "GIF 30×20", "image/png", (30, 20)),
        ((30, 20), ImageFormat::WebP, "WEBP 30×20", "image/webp", (30, 20)),
    ];
    let scratch = Scratch::new();
    for ((width, height), format, description, media_type, size) in cases {
        let mut bytes = Vec::new();
        RgbImage::new(width, height).write_to(&mut Cursor::new(&mut bytes), format).unwrap();
        let Content::Image(image) = scratch.content(&bytes).unwrap() else { panic!("{description} is no image") };
        assert_eq!((image.description.as_str(), image.media_type), (description, media_type));
        assert_eq!(image::load_from_memory(&image.bytes).unwrap().to_rgb8().dimensions(), size);
        assert_eq!(
            scratch.content(&bytes[..24]).err().map(|it| it.code),
            Some(ErrorCode::UnreadableFile),
            "{description}"
        );
    }
}

#[test]
fn a_read_and_an_edit_agree_on_the_encoding() {
    let late = [&[b'a'; 65_535][..], "é\n".as_bytes()].concat();
    let cases: [(&[u8], _); 8] = [
        (b"plain\n", "UTF-8"),
        (&late, "UTF-8"),
        (&[&[b'\n'; 200_000][..], b"Gr\xF6\xDFe du caf\xE9\n"].concat(), "windows-1252"),
        (b"caf\xE9 = 1\n", "windows-1252"),
        (b"// \xE4\xB8\xAD \x99\n", "UTF-8"),
        (b"# \xCF\xF0\xE8\xE2\xE5\xF2, \xEC\xE8\xF0\n", "windows-1251"),
        (b"\xFE\xFF\0h\0i", "UTF-16BE"),
        (b"\xEF\xBB\xBFhi \x99", "UTF-8"),
    ];
    let scratch = Scratch::new();
    for (bytes, name) in cases {
        let Content::Text { encoding, .. } = scratch.content(bytes).unwrap() else { panic!("{name} is no text") };
        assert_eq!([encoding, scratch.plan("a", None, &[]).unwrap().encoding], [name; 2]);
    }
    assert!(matches!(scratch.content(b"\xFF\xFE\0\0h\0\0\0").unwrap(), Content::Binary { .. }));
}

#[test]
fn a_notebook_edit_touches_only_the_cells_source() {
    let notebook = |first: &str, second: &str| {
        let cell = |id, source| format!(r#"{{"id": "{id}", "cell_type": "code", "source": {source}, "n": 1.50}}"#);
        format!("{{\"cells\": [{},\n {}], \"nbformat\": 4}}\n", cell("a", first), cell("b", second))
    };
    let (first, second) = (r#"["s = \"\u00e9\"\n", "print(1)"]"#, r#""x = 1""#);
    let cases = [
        ("print(1)", "print(\"a\")\n\tb", Ok(notebook(r#"["s = \"\u00e9\"\n", "print(\"a\")\n", "\tb"]"#, second))),
        ("\"é\"\nprint", "1\nshow", Ok(notebook(r#"["s = 1\n", "show(1)"]"#, second))),
        ("x=1", "x=2\\", Ok(notebook(first, r#""x = 2\\""#))),
        (" = ", "=", Err(ErrorCode::AmbiguousMatch)),
        ("\"nbformat\": 4", "nbformat", Err(ErrorCode::InvalidArguments)),
    ];
    let scratch = Scratch::new();
    for (old, new, wanted) in cases {
        let result = scratch.edited(&notebook(first, second), &[Edit::new(old, new, false)]);
        assert_eq!(result.map_err(|error| error.code), wanted, "{old}");
    }
}

#[test]
fn the_diff_of_utf_16_without_a_bom_is_readable() {
    let scratch = Scratch::new();
    scratch.write("a", b"a\0\n\0b\0\n\0");
    let diff = scratch.plan("a", Some("utf-16-le"), &[Edit::new("b", "c", false)]).unwrap().diff;
    assert_eq!(diff.hunks[0].lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>(), ["a", "b", "c"]);
}
