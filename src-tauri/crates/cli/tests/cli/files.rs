//! One source file, as different people's editors save it.

use std::fs;

use crate::model::{read, replace, say};
use crate::place::Place;

fn encode(label: &str, text: &str) -> Vec<u8> {
    let marked = format!("\u{FEFF}{text}");
    match label {
        "UTF-8 with BOM" => marked.into(),
        "UTF-16LE" => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "UTF-16BE" => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => {
            let (bytes, _, lossy) = encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().encode(text);
            assert!(!lossy, "{label} has no {text}");
            bytes.into()
        }
    }
}

#[test]
fn every_script_encoding_and_line_end_is_read_and_edited_right() {
    let comments = [
        ("UTF-8", "Größe, cafe\u{301}, שלום, مرحبا, नमस्ते, 👩‍💻"),
        ("UTF-8 with BOM", "Größe 总金额"),
        ("UTF-16LE", "Größe 总金额 😀"),
        ("UTF-16BE", "Größe 总金额 😀"),
        ("windows-1252", "Größe du café, señor: 5 €"),
        ("windows-1250", "Příliš žluťoučký kůň úpěl"),
        ("windows-1251", "Считает общую сумму заказа"),
        ("GBK", "计算订单的总金额，包含税费"),
        ("Big5", "計算訂單的總金額，包含稅費"),
        ("Shift_JIS", "注文の合計金額を表示する"),
        ("EUC-KR", "주문의 총 금액을 계산한다"),
    ];
    let line_ends = [["\n"; 3], ["\r\n"; 3], ["\r"; 3], ["\n", "\r\n", ""]];
    let variants: Vec<_> = comments.iter().flat_map(|comment| line_ends.map(|ends| (*comment, ends))).collect();
    let source = |(label, comment): (&str, &str), [first, second, last]: [&str; 3], middle: &str| {
        encode(label, &format!("# {comment}{first}{}{second}last = 9{last}", middle.replace('\n', second)))
    };
    let edited = |comment| format!("limit = 2\n# {comment}");

    let place = Place::new(&[], []);
    let (mut reads, mut edits) = (say(""), say(""));
    for (n, (comment, ends)) in variants.iter().enumerate() {
        fs::write(place.path(&format!("{n}.py")), source(*comment, *ends, "limit = 1")).unwrap();
        reads.calls.extend(read(&format!("{n}.py")).calls);
        edits.calls.extend(replace(&format!("{n}.py"), "limit = 1", &edited(comment.1)).calls);
    }
    place.model.script([reads, edits, say("Done.")]);
    place.belay(&["run", "--mode", "edit", "Raise the limits."]).exits(0);

    let said = place.model.said("tool");
    for (n, (comment @ (label, text), ends)) in variants.into_iter().enumerate() {
        assert_eq!(said[n], format!("{n}.py ({label})\n1\t# {text}\n2\tlimit = 1\n3\tlast = 9"));
        let after = fs::read(place.path(&format!("{n}.py"))).unwrap();
        assert_eq!(after, source(comment, ends, &edited(text)), "{label} {ends:?}");
    }
}
