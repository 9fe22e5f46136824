//! The cells of a spreadsheet, one row a line. calamine reads xlsx, xlsb, xls and ods.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use calamine::{Data, ExcelDateTime, Range, Reader, SheetType, SheetVisible, Sheets};

/// A longer run of empty cells is not written out.
const MAX_GAP: u32 = 8;
/// How the names of an archive's other parts start, and what they hold.
const NOT_READ: [(&str, &str); 5] = [
    ("xl/charts/", "charts"),
    ("xl/comments", "comments"),
    ("xl/drawings/drawing", "drawings"),
    ("xl/vbaProject", "macros"),
    ("Pictures/", "pictures"),
];
const LINKS: &str = "link addresses";
/// An ods file has these among its cells.
const NOT_READ_IN_CONTENT: [(&str, &str); 6] = [
    ("<office:annotation", "comments"),
    ("<draw:object", "charts"),
    ("<draw:text-box", "drawings"),
    ("<draw:custom-shape", "drawings"),
    ("<office:binary-data", "pictures"),
    ("<text:a ", LINKS),
];

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;
/// By row and column, from 0.
type Cells = BTreeMap<(u32, u32), String>;

pub(super) fn text(bytes: &[u8]) -> Result<String, String> {
    let typed = super::untyped_cells::typed(bytes);
    let workbook = calamine::open_workbook_auto_from_rs(Cursor::new(typed.as_deref().unwrap_or(bytes)));
    let mut workbook = workbook.map_err(|_| "the spreadsheet is damaged, or needs a password")?;
    let mut text = not_read(bytes);
    for sheet in workbook.sheets_metadata().to_vec() {
        let hidden = if sheet.visible == SheetVisible::Visible { "" } else { ", hidden" };
        let heading = format!("sheet {:?}{hidden}", sheet.name);
        text += &match (sheet.typ == SheetType::ChartSheet, cells(&mut workbook, &sheet.name)) {
            (true, _) => format!("[{heading}: a chart, not read]\n"),
            (_, Err(error)) => format!("[{heading} can't be read: {error}]\n"),
            (_, Ok(cells)) if cells.is_empty() => format!("[{heading}: empty]\n"),
            (_, Ok(cells)) => format!("[{heading}]{}\n", rows(&cells)),
        };
    }
    Ok(text)
}

fn not_read(bytes: &[u8]) -> String {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return String::new() };
    let parts = NOT_READ.iter().filter(|(start, _)| archive.file_names().flatten().any(|name| name.starts_with(start)));
    let mut parts: Vec<_> = parts.map(|(_, what)| *what).collect();
    let mut content = Vec::new();
    if let Ok(mut file) = archive.by_name("content.xml") {
        // If it is damaged, its sheets say so.
        let _ = file.read_to_end(&mut content);
    }
    for (tag, what) in NOT_READ_IN_CONTENT {
        if memchr::memmem::find(&content, tag.as_bytes()).is_some() && !parts.contains(&what) {
            parts.push(what);
        }
    }
    if has_links(&mut archive) {
        parts.push(LINKS);
    }
    if parts.is_empty() { String::new() } else { format!("[not read: {}]\n", parts.join(", ")) }
}

/// An xlsx or xlsb file lists each sheet's links in a part of their own.
fn has_links(archive: &mut zip::ZipArchive<Cursor<&[u8]>>) -> bool {
    let names = archive.file_names().flatten().filter(|name| name.starts_with("xl/worksheets/_rels/"));
    let names: Vec<String> = names.map(Into::into).collect();
    names.iter().any(|name| {
        let mut list = Vec::new();
        let is_read = archive.by_name(name).is_ok_and(|mut file| file.read_to_end(&mut list).is_ok());
        is_read && memchr::memmem::find(&list, b"relationships/hyperlink").is_some()
    })
}

fn cells(workbook: &mut Workbook, name: &str) -> Result<Cells, calamine::Error> {
    let mut cells = Cells::new();
    // A range has room for every cell between its corners, and one cell in XFD1048576 is a common slip.
    if let Sheets::Xlsx(workbook) = workbook {
        let mut reader = workbook.worksheet_cells_reader(name)?;
        while let Some(cell) = reader.next_cell_with_formula()? {
            let text = with_formula(shown(&cell.value.into()), &cell.formula.unwrap_or_default());
            cells.extend((!text.is_empty()).then_some((cell.pos, text)));
        }
        return Ok(cells);
    }
    cells.extend(placed(&workbook.worksheet_range(name)?).map(|(at, value)| (at, shown(value))));
    for (at, formula) in placed(&workbook.worksheet_formula(name)?) {
        let value = cells.remove(&at).unwrap_or_default();
        cells.insert(at, with_formula(value, formula));
    }
    Ok(cells)
}

fn placed<T: calamine::CellType>(range: &Range<T>) -> impl Iterator<Item = ((u32, u32), &T)> {
    let (top, left) = range.start().unwrap_or_default();
    range.used_cells().map(move |(row, column, value)| ((top + row as u32, left + column as u32), value))
}

/// A file that a script wrote has no values for its formulas yet.
fn with_formula(value: String, formula: &str) -> String {
    match formula.trim_start_matches("of:").trim_start_matches('=') {
        "" => value,
        formula => format!("{value} {{={formula}}}").trim_start().into(),
    }
}

fn shown(value: &Data) -> String {
    match value {
        Data::DateTime(time) => moment(time),
        other => other.to_string(),
    }
}

fn moment(time: &ExcelDateTime) -> String {
    let days = time.as_f64();
    if time.is_duration() || days < 1.0 {
        let seconds = (days.abs() * 86_400.0).round() as u64;
        let sign = if days < 0.0 { "-" } else { "" };
        return format!("{sign}{}:{:02}:{:02}", seconds / 3_600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
    let clock = if days.fract() == 0.0 { String::new() } else { format!(" {hour:02}:{minute:02}:{second:02}") };
    format!("{year}-{month:02}-{day:02}{clock}")
}

/// Each line starts with the address of its first cell, as does the rest of a row after a long gap.
fn rows(cells: &Cells) -> String {
    let mut text = String::new();
    let mut last = None;
    for (&(row, column), cell) in cells {
        let address = || format!("{}{}: ", column_name(column), u64::from(row) + 1);
        text += &match last.replace((row, column)) {
            Some((same, before)) if same == row && column - before <= MAX_GAP => {
                " |".repeat((column - before) as usize) + " "
            }
            Some((same, _)) if same == row => format!(" | {}", address()),
            _ => format!("\n{}", address()),
        };
        text += &cell.replace('|', "\\|").replace("\r\n", "\\n").replace(['\r', '\n'], "\\n");
    }
    text
}

fn column_name(column: u32) -> String {
    let before = (column / 26).checked_sub(1).map(column_name).unwrap_or_default();
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}
