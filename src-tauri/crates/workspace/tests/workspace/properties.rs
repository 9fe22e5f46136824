//! Seeded random files and edits.

use belay_workspace::{Content, Edit, Range, parse_patch};
use fastrand::Rng;

use crate::scratch::{ALL, Scratch, hunks};

/// An encoding, its BOM, letters that it has, and bytes that would not survive decoding and encoding again.
type Coding = (&'static str, &'static [u8], &'static str, &'static [&'static [u8]]);

const CODINGS: [Coding; 11] = [
    ("utf-8", b"", "é中😀ж", &[b"\x99", b"\xE4\xB8 ", b"\xFF"]),
    ("utf-8", b"\xEF\xBB\xBF", "é中😀", &[b"\xC0"]),
    ("utf-16le", b"\xFF\xFE", "é中😀\u{0A0D}", &[b"\x00\xD8 \0", b"\x00\xDC"]),
    ("utf-16be", b"\xFE\xFF", "é中😀\u{0A0D}", &[b"\xD8\x00\0 "]),
    ("utf-16le", b"", "é中", &[]),
    ("gbk", b"", "中文丂€", &[b"\xFF", b"\xA2\xE3", b"\x81\x30 "]),
    ("shift_jis", b"", "語表ソｱ", &[b"\x87\x90", b"\xED\x40", b"\xFD"]),
    ("euc-kr", b"", "한글", &[b"\xFF"]),
    ("big5", b"", "功蓋中", &[b"\x88\x62", b"\xA2\xCC"]),
    ("windows-1252", b"", "éß€", &[b"\x81"]),
    ("windows-1253", b"", "αω", &[b"\xAA"]),
];

fn encode(label: &str, text: &str) -> Vec<u8> {
    match label {
        "utf-16le" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "utf-16be" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().encode(text).0.into(),
    }
}

fn word(rng: &mut Rng, letters: &str) -> String {
    let letters: Vec<_> = letters.chars().chain("ab $\\".chars()).collect();
    (0..rng.usize(..6)).map(|_| *rng.choice(&letters).unwrap()).collect()
}

/// `NOISE|<n:WORD>NOISE`, as its bytes before the word, the word, its bytes after, and its end.
type Line = (Vec<u8>, String, Vec<u8>, &'static str);

fn lines(rng: &mut Rng, (label, _, letters, odd): Coding) -> Vec<Line> {
    let ends = rng.choice([&["\n"][..], &["\r\n"], &["\r"], &["\n", "\r\n"]]).unwrap();
    let noise = |rng: &mut Rng| {
        let odd = rng.choice(odd).filter(|_| rng.u8(..3) == 0).copied().unwrap_or_default();
        [odd, &encode(label, &word(rng, letters))].concat()
    };
    let line = |n| {
        let before = [noise(rng), encode(label, &format!("|<{n}:"))].concat();
        (before, word(rng, letters), [encode(label, ">"), noise(rng)].concat(), *rng.choice(ends).unwrap())
    };
    (0..8).map(line).collect()
}

#[test]
fn bytes_outside_an_edit_never_change() {
    let scratch = Scratch::new();
    for seed in 0..3_000 {
        let rng = &mut Rng::with_seed(seed);
        let coding @ (label, bom, letters, _) = rng.choice(CODINGS).unwrap();
        let (mut lines, ended) = (lines(rng, coding), rng.bool());
        let file = |lines: &[Line]| {
            let line = |(n, (before, word, after, end)): (usize, &Line)| {
                let last_end = encode(label, if ended || n < 7 { end } else { "" });
                [before.clone(), encode(label, &word.replace('\n', end)), after.clone(), last_end].concat()
            };
            [bom.to_vec(), lines.iter().enumerate().flat_map(line).collect()].concat()
        };
        let before = file(&lines);
        scratch.write("a", &before);
        let as_text = |bytes: &[u8]| {
            let encoding = encoding_rs::Encoding::for_label(label.as_bytes()).unwrap();
            encoding.decode_with_bom_removal(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
        };
        let rewrites = rng.u8(..3) == 0;
        let mut edits = Vec::new();
        for n in rng.choose_multiple(0..8, if rewrites { 1 } else { 3 }) {
            let line_break = if !rewrites && n < 7 && rng.bool() { "\n" } else { "" };
            let new = [&word(rng, letters), line_break, &word(rng, letters)].concat();
            edits.push(Edit::new(&format!("<{n}:{}>", lines[n].1), &format!("<{n}:{new}>"), false));
            lines[n].1 = new;
        }
        let wanted = file(&lines);
        let change = if rewrites {
            let mut draft = scratch.draft("a", Some(label));
            draft.overwrite(&as_text(&wanted)).and_then(|()| draft.finish())
        } else {
            scratch.plan("a", Some(label), &edits)
        };
        let after = change.unwrap_or_else(|error| panic!("seed {seed}: {error}")).after.unwrap();
        assert_eq!(after, wanted, "seed {seed}, {label}: {edits:?} in {}", before.escape_ascii());
    }
}

fn soup(rng: &mut Rng, most: usize) -> String {
    let parts = [
        "a", "b", "\n", "\n", "\n", " ", "  ", "\t", "\r\n", "\r", "é", "…", "...", "“", "\"", "\u{A0}", "\u{FFFD}",
        "=",
    ];
    (0..rng.usize(..most)).map(|_| rng.choice(parts).unwrap()).collect()
}

#[test]
fn a_loose_edit_changes_the_visible_text_just_as_asked() {
    let scratch = Scratch::new();
    let visible = |text: &str| text.split_whitespace().collect::<String>().replace('…', "...").replace('“', "\"");
    let mut applied = 0;
    for seed in 0..6_000 {
        let rng = &mut Rng::with_seed(seed);
        let [before, middle, after, new] = [6, 8, 6, 8].map(|most| soup(rng, most));
        let text = format!("{before} <{middle}> {after}");
        let respaced = middle.replace('\t', " ").replace('“', "\"").replace('\n', rng.choice(["\n", "\n\n "]).unwrap());
        let [lead, trail, new_lead] = [(); 3].map(|()| rng.choice(["", " ", "\n", "\n\n", "\t"]).unwrap());
        let new = format!("{new_lead}{}{new}", rng.choice(["", "<", &format!("< {respaced}")]).unwrap());
        scratch.write("a.js", &text);
        // Many of these edits join lines, which a guard would refuse before their fitting is seen.
        let mut draft = scratch.draft("a.js", None);
        draft.take_verbatim();
        if draft.edit(&Edit::new(&format!("{lead}< {respaced} >{trail}"), &new, false), false).is_err() {
            continue;
        }
        let result = String::from_utf8(draft.finish().unwrap().after.unwrap()).unwrap();
        applied += 1;
        assert_eq!(visible(&result), visible(&format!("{before}{new}{after}")), "seed {seed}");
        assert!(result.starts_with(before.trim_end()) && result.ends_with(after.trim_start()), "seed {seed}");
    }
    assert!(applied > 2_000, "{applied}");
}

#[test]
fn no_patch_or_edit_panics() {
    let starts =
        [" ", " ", "-", "-", "+", "+", "", "@@", "@@ ", "*** End of File", "*** Move to: ", "*** Add File: ", "é"];
    let (scratch, mut applied) = (Scratch::new(), 0);
    for seed in 0..12_000 {
        let rng = &mut Rng::with_seed(seed);
        let mut bytes = soup(rng, 14).into_bytes();
        (0..rng.usize(..2)).for_each(|_| bytes.insert(rng.usize(..=bytes.len()), rng.u8(..)));
        scratch.write("a", bytes);
        let line = |_| [rng.choice(starts).unwrap(), soup(rng, 3).trim_matches('\n')].concat();
        let body = (0..1 + seed % 5).map(line).collect::<Vec<_>>().join("\n");
        assert!(parse_patch(&body).is_err());
        let replace = |rng: &mut Rng| vec![Edit::new(&soup(rng, 5), &soup(rng, 6), rng.bool())];
        let edits = hunks(&body).unwrap_or_else(|_| replace(rng));
        let encoding = Some(rng.choice(CODINGS).unwrap().0).filter(|_| rng.u8(..4) == 0);
        applied += usize::from(scratch.plan("a", encoding, &edits).is_ok());
    }
    assert!(applied > 1_000, "{applied}");
}

#[test]
fn following_the_cuts_shows_each_line_exactly_once() {
    let scratch = Scratch::new();
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let parts: [&[u8]; 6] = [b"a", "中".as_bytes(), "😀".as_bytes(), b"\x99", b"\n", b"\r\n"];
        let bytes: Vec<_> = (0..60).flat_map(|_| rng.choice(parts).unwrap()).chain(b".\n").copied().collect();
        scratch.write("a", &bytes);
        let (place, mut shown) = (scratch.files.readable("a").unwrap(), String::new());
        let mut range = Range { max_lines: rng.u64(1..4), max_bytes: rng.usize(4..30), ..ALL };
        loop {
            let content = scratch.files.read(&place, range, Some("utf-8"), None, &|| false).unwrap().content;
            let Content::Text { excerpt, .. } = content else { panic!("not text") };
            shown
                .extend(excerpt.text.split_inclusive('\n').map(|it| it.split_once('\t').unwrap().1.replace("…\n", "")));
            (range.first_line, range.column) = excerpt.cut_lines.first().copied().unwrap_or((excerpt.last_line + 1, 1));
            if range.first_line > excerpt.total_lines {
                break;
            }
        }
        assert_eq!(shown, String::from_utf8_lossy(&bytes).replace("\r\n", "\n"), "seed {seed}");
    }
}
