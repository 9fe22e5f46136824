//! PDFs, Word documents and spreadsheets, each through its reader's own process.

use std::io::{Cursor, Write};

use belay_base::ErrorCode;
use belay_workspace::Content;

use crate::scratch::{ALL, Scratch};

const HELVETICA: &str = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>";

/// Without the lines' numbers.
fn extracted(bytes: &[u8]) -> String {
    let Content::Extracted { excerpt, .. } = Scratch::new().content(bytes).unwrap() else { panic!("no document") };
    excerpt.text.split_inclusive('\n').map(|line| line.split_once('\t').unwrap().1).collect()
}

fn refusal(bytes: &[u8]) -> String {
    let error = Scratch::new().content(bytes).err().unwrap();
    assert_eq!(error.code, ErrorCode::UnreadableFile, "{error}");
    error.message
}

fn stream(settings: &str, content: &str) -> String {
    format!("<<{settings}/Length {}>>\nstream\n{content}\nendstream", content.len())
}

/// The font `F` is object 3, and the form `X` is object 4. Each page's contents follow, and then the pages.
fn pdf(font: &str, form: &str, contents: &[String]) -> Vec<u8> {
    let count = contents.len();
    let kids: String = (0..count).map(|at| format!("{} 0 R ", 5 + count + at)).collect();
    let resources = "/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>/XObject<</X 4 0 R>>>>";
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".into(),
        format!("<</Type/Pages/Count {count}/Kids[{kids}]{resources}>>"),
        font.into(),
        stream("/Subtype/Form/BBox[0 0 600 800]", form),
    ];
    objects.extend_from_slice(contents);
    objects.extend((0..count).map(|at| format!("<</Type/Page/Parent 2 0 R/Contents {} 0 R>>", 5 + at)));
    let (mut text, mut table) = ("%PDF-1.4\n".to_owned(), String::new());
    for (at, object) in objects.iter().enumerate() {
        table += &format!("{:010} 00000 n \n", text.len());
        text += &format!("{} 0 obj\n{object}\nendobj\n", at + 1);
    }
    let (size, start) = (objects.len() + 1, text.len());
    let trailer = format!("trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF");
    format!("{text}xref\n0 {size}\n0000000000 65535 f \n{table}{trailer}").into()
}

fn showing(operations: &str) -> String {
    stream("", &format!("BT /F 10 Tf 50 700 Td {operations} ET"))
}

fn wide_font(encoding: &str, ordering: &str) -> String {
    let info = format!("/CIDSystemInfo<</Registry(Adobe)/Ordering({ordering})/Supplement 2>>");
    let inner = format!("<</Type/Font/Subtype/CIDFontType0/BaseFont/Mincho{info}>>");
    format!("<</Type/Font/Subtype/Type0/BaseFont/Mincho/Encoding/{encoding}/DescendantFonts[{inner}]>>")
}

#[test]
fn a_pdf_gives_its_words_in_any_script_or_says_what_is_missing() {
    let undecoded = "[page 1; 2 characters can't be decoded, and are shown as \u{FFFD}]\n\u{FFFD}\u{FFFD}\n";
    let cases = [
        // Some programs place each letter by itself.
        (
            HELVETICA.into(),
            "(B) Tj 6.67 0 Td (e) Tj 5.56 0 Td (a) Tj 5.56 0 Td (m) Tj 12 0 Td (up) Tj",
            "[page 1]\nBeam up\n",
        ),
        (HELVETICA.into(), "[(k) 20 (ern) -300 (gap)] TJ 0 -12 Td (below) Tj", "[page 1]\nkern gap\nbelow\n"),
        (HELVETICA.into(), "(10) Tj /F 7 Tf 4 Ts (6) Tj /F 10 Tf 0 Ts ( cells) Tj", "[page 1]\n10^6 cells\n"),
        (HELVETICA.into(), "(10) Tj /F 7 Tf (6) Tj", "[page 1]\n106\n"),
        (wide_font("90ms-RKSJ-H", "Japan1"), "<93FA967B8CEA> Tj", "[page 1]\n日本語\n"),
        (wide_font("90ms-RKSJ-V", "Japan1"), "<82ED82BD82B5> Tj", "[page 1]\nわたし\n"),
        (wide_font("GBK-EUC-H", "GB1"), "<D6D0CEC4> Tj", "[page 1]\n中文\n"),
        (wide_font("Identity-H", "Identity"), "<7001 7002> Tj", undecoded),
    ];
    for (font, operations, wanted) in cases {
        assert_eq!(extracted(&pdf(&font, "", &[showing(operations)])), wanted);
    }
}

#[test]
fn a_pdf_page_that_is_damaged_or_nests_forever_costs_only_itself() {
    let pages = [stream("", "/X Do"), stream("/Filter/ASCIIHexDecode", "not hexadecimal"), showing("(Hello there) Tj")];
    let damaged = "[page 2; it is damaged, so text may be missing; no text was found]";
    let wanted = format!("[page 1; no text was found]\n{damaged}\n[page 3]\nHello there\n");
    assert_eq!(extracted(&pdf(HELVETICA, "/X Do", &pages)), wanted);
    assert!(refusal(b"%PDF-1.4 x").contains("damaged"));
}

#[test]
fn a_pdf_of_many_pages_or_with_a_dense_plot_is_read_whole() {
    let pages: Vec<_> = (1..=2_000).map(|number| showing(&format!("(Text {number}) Tj"))).collect();
    assert!(extracted(&pdf(HELVETICA, "", &pages)).ends_with("[page 2000]\nText 2000\n"));
    let plot = "10 10 m 20 20 l S\n".repeat(50_000) + "BT /F 10 Tf (Title) Tj ET";
    assert_eq!(extracted(&pdf(HELVETICA, "", &[stream("", &plot)])), "[page 1]\nTitle\n");
}

#[test]
fn a_small_pdf_that_unpacks_to_gigabytes_is_an_error() {
    // Each round makes 128 bytes 81 of two, and keeps the marks that end the later rounds.
    let ends = (0..4).fold("80".to_owned(), |ends, _| format!("{:02X}{ends}80", ends.len() / 2 - 1));
    let filters = format!("/Filter[/ASCIIHexDecode{}]", "/RunLengthDecode".repeat(5));
    let said = refusal(&pdf(HELVETICA, "", &[stream(&filters, &format!("8181{ends}>"))]));
    assert!(said.contains("more than 1 GiB of memory"), "{said}");
}

fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        archive.start_file(*name, stored).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn word(body: &str) -> Vec<u8> {
    archive(&[("word/document.xml", &format!("<w:document>{body}</w:document>"))])
}

#[test]
fn a_word_document_gives_its_text_and_names_the_rest() {
    let run = |text| format!("<w:r><w:t>{text}</w:t></w:r>");
    let cell = |text| format!("<w:tc><w:p>{}</w:p></w:tc>", run(text));
    let part = |name, text| format!("<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>");
    let power = format!("<m:sSup>{}{}</m:sSup>", part("e", "10"), part("sup", "-6"));
    let fraction = format!("<m:f>{}<m:den>{power}</m:den></m:f>", part("num", "550"));
    let text_box = format!("<w:txbxContent><w:p>{}</w:p></w:txbxContent>", run("boxed"));
    let cases = [
        (format!("<w:p>{}<w:tab/><w:t xml:space=\"preserve\">é 1</w:t></w:p>", run("R&amp;D")), "R&D\té 1\n"),
        (format!("<w:tbl><w:tr>{}{}</w:tr></w:tbl>", cell("a"), cell("b")), "a | b | \n"),
        (format!("<w:p>{}<m:oMath>{fraction}</m:oMath></w:p>", run("So ")), "So $\\frac{550}{{10}^{-6}}$\n"),
        (format!("<w:p><w:moveFrom>{}</w:moveFrom><w:ins>{}</w:ins></w:p>", run("old"), run("new")), "new\n"),
        ("<w:p><w:del><w:r><w:delText>May</w:delText></w:r></w:del></w:p>".into(), "[deleted: May]\n"),
        ("<w:p><w:drawing/><w:object/></w:p>".into(), "[picture or chart, not read][embedded object, not read]\n"),
        (
            format!("<mc:Choice><w:drawing>{text_box}</w:drawing></mc:Choice><mc:Fallback>{text_box}</mc:Fallback>"),
            "boxed\n",
        ),
    ];
    for (body, wanted) in cases {
        assert_eq!(extracted(&word(&body)), wanted);
    }
    let noted = archive(&[
        ("word/document.xml", &format!("<w:p>{}<w:footnoteReference w:id=\"2\"/></w:p>", run("Due"))),
        ("word/footnotes.xml", &format!("<w:footnote w:id=\"2\"><w:p>{}</w:p></w:footnote>", run("In May"))),
        ("word/header1.xml", "<w:p>"),
    ]);
    let header = "[header not read: the document is damaged (its text breaks off)]";
    assert_eq!(extracted(&noted), format!("Due[footnote 2]\n[footnotes]\n2: In May\n{header}\n"));
}

#[test]
fn a_word_document_keeps_the_formatting_and_fields_that_carry_meaning() {
    let run = |format: &str| format!("<w:r><w:rPr>{format}</w:rPr><w:t>6</w:t></w:r>");
    let field = |data: &str| format!("<w:r><w:fldChar><w:ffData>{data}</w:ffData></w:fldChar></w:r>");
    let cell =
        |settings: &str, text: &str| format!("<w:tc><w:tcPr>{settings}</w:tcPr><w:p><w:t>{text}</w:t></w:p></w:tc>");
    let entries = "<w:listEntry w:val='Red'/><w:listEntry w:val='Blue'/>";
    let cases = [
        (run("<w:vertAlign w:val='superscript'/>") + &run("<w:vertAlign w:val='subscript'/>"), "^{6}_{6}"),
        (run("<w:strike/>") + &run("<w:strike w:val='0'/>") + &run("<w:vanish/>"), "~~6~~6[hidden: 6]"),
        (run("<w:rFonts w:ascii='Symbol'/>") + &run("<w:rFonts w:ascii='Arial'/>"), "[in the font Symbol: 6]6"),
        (field("<w:checkBox><w:default w:val='0'/><w:checked/></w:checkBox>"), "☒"),
        (field("<w:checkBox><w:default w:val='0'/></w:checkBox>"), "☐"),
        (field(&format!("<w:ddList><w:result w:val='1'/>{entries}</w:ddList>")), "[Blue]"),
        (cell("<w:gridSpan w:val='2'/>", "Sum") + &cell("<w:vMerge/>", ""), "Sum | [merged left] | [merged up] | "),
    ];
    for (body, wanted) in cases {
        assert_eq!(extracted(&word(&format!("<w:p>{body}</w:p>"))), format!("{wanted}\n"));
    }
}

#[test]
fn a_word_field_that_has_no_stored_result_gives_its_instruction() {
    let field = |pieces: &[&str]| {
        let inner: String = pieces.iter().map(|it| format!("<w:r><w:instrText>{it}</w:instrText></w:r>")).collect();
        format!("<w:fldChar w:fldCharType='begin'/>{inner}<w:fldChar w:fldCharType='end'/>")
    };
    let cases = [
        (field(&[" EQ \\o(", "かんじ", ",漢字) "]), "[field: EQ \\o(かんじ,漢字)]"),
        ("<w:fldSimple w:instr='SYMBOL 109'/>".into(), "[field: SYMBOL 109]"),
        (field(&["XE index"]), ""),
    ];
    for (body, wanted) in cases {
        assert_eq!(extracted(&word(&format!("<w:p><w:t>a</w:t>{body}</w:p>"))), format!("a{wanted}\n"));
    }
}

#[test]
fn a_word_document_gives_the_addresses_of_its_links() {
    let link = |attribute| format!("<w:p><w:hyperlink {attribute}><w:r><w:t>Terms</w:t></w:r></w:hyperlink></w:p>");
    let field = "<w:p><w:r><w:instrText> HYPERLINK \"https://b.test\" </w:instrText></w:r><w:t>Shop</w:t></w:p>";
    let body = ["r:id='a'", "r:id='lost'", "w:anchor='top'"].map(link).concat() + field;
    let list = "<Relationships><Relationship Id='a' Target='https://a.test'/></Relationships>";
    let text = extracted(&archive(&[("word/document.xml", &body), ("word/_rels/document.xml.rels", list)]));
    let wanted =
        ["Terms [link: https://a.test]", "Terms [link, address not read]", "Terms", "[link: https://b.test] Shop"];
    assert_eq!(text.lines().collect::<Vec<_>>(), wanted);
}

#[test]
fn an_ods_cell_needs_no_type() {
    let cells = "<table:table-cell/><table:table-cell><text:p>Total</text:p></table:table-cell>";
    let sheet = archive(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        (
            "content.xml",
            &format!(r#"<table:table table:name="One"><table:table-row>{cells}</table:table-row></table:table>"#),
        ),
    ]);
    assert_eq!(extracted(&sheet), "[sheet \"One\"]\nB1: Total\n");
}

#[test]
fn stop_ends_a_reader() {
    let scratch = Scratch::new();
    scratch.write("a", pdf(HELVETICA, "", &[stream("", &"10 10 m 20 20 l S\n".repeat(200_000))]));
    let read = scratch.files.read(&scratch.files.readable("a").unwrap(), ALL, None, None, &|| true);
    // A reader that went on to its end would give the text.
    assert_eq!(read.err().map(|error| error.code), Some(ErrorCode::Cancelled));
}

#[test]
fn a_reader_that_overflows_its_stack_is_an_error() {
    let said = refusal(&word(&["<a>", "</a>"].map(|tag| tag.repeat(1_000_000)).concat()));
    assert!(said.contains("its reader crashed"), "{said}");
}

#[test]
fn a_spreadsheet_gives_its_cells_with_their_places() {
    let first = r#"<row r="1"><c r="A1" t="inlineStr"><is><t>a|b&#10;总计</t></is></c><c r="C1"><v>1.5</v></c></row>
        <row r="3"><c r="B3" s="1"><v>45323</v></c><c r="C3"><f>C1*2</f><v>3</v></c><c r="AB3"><f>C3</f></c></row>
        <row r="1048576"><c r="XFD1048576" t="b"><v>1</v></c></row>"#;
    let sheets = r#"<sheet name="Sales" r:id="a"/><sheet name="Old" state="hidden" r:id="b"/>"#;
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id, to, path| format!(r#"<Relationship Id="{id}" Type="{kind}/{to}" Target="{path}"/>"#);
    let links = link("a", "worksheet", "worksheets/a.xml") + &link("b", "worksheet", "worksheets/b.xml");
    let workbook = archive(&[
        ("_rels/.rels", &format!("<Relationships>{}</Relationships>", link("w", "officeDocument", "xl/workbook.xml"))),
        ("xl/workbook.xml", &format!(r#"<workbook xmlns:r="{kind}"><sheets>{sheets}</sheets></workbook>"#)),
        ("xl/_rels/workbook.xml.rels", &format!("<Relationships>{links}</Relationships>")),
        ("xl/styles.xml", r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#),
        ("xl/worksheets/a.xml", &format!("<worksheet><sheetData>{first}</sheetData></worksheet>")),
        ("xl/worksheets/b.xml", "<worksheet><sheetData></sheetData></worksheet>"),
        ("xl/charts/chart1.xml", ""),
        ("xl/worksheets/_rels/a.xml.rels", &link("l", "hyperlink", "https://example.org/")),
    ]);
    let wanted = [
        "[not read: charts, link addresses]",
        "[sheet \"Sales\"]",
        "A1: a\\|b\\n总计 | | 1.5",
        "B3: 2024-02-01 | 3 {=C1*2} | AB3: {=C3}",
        "XFD1048576: true",
        "[sheet \"Old\", hidden: empty]",
    ];
    assert_eq!(extracted(&workbook).lines().collect::<Vec<_>>(), wanted);

    let cell = r#"<table:table-cell office:value-type="float" office:value="7"></table:table-cell>"#;
    let table = format!(r#"<table:table table:name="One"><table:table-row>{cell}</table:table-row></table:table>"#);
    let open = archive(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &table),
    ]);
    assert_eq!(extracted(&open), "[sheet \"One\"]\nA1: 7\n");
    let noted = archive(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &table.replace("\"7\">", "\"7\"><office:annotation></office:annotation>")),
    ]);
    assert_eq!(extracted(&noted), "[not read: comments]\n[sheet \"One\"]\nA1: 7\n");
    assert!(refusal(&archive(&[("xl/workbook.xml", "<")])).contains("damaged"));
    assert!(matches!(Scratch::new().content(archive(&[("a.txt", "a")])).unwrap(), Content::Binary { .. }));
}
