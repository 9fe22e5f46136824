//! Text and names that are spelled in another Unicode form, or that look like globs.

use belay_base::ErrorCode::IgnoredPath;
use belay_workspace::Options;
use serde_json::json;

use super::desk::{Desk, assert_fails, assert_has};

const FORMS: [(&str, &str); 3] =
    [("cafe\u{301}", "caf\u{E9}"), ("caf\u{E9}", "cafe\u{301}"), ("\u{1112}\u{1161}\u{11AB}", "한")];

#[test]
fn text_in_another_normal_form_is_found_and_keeps_its_own() {
    for (own, quoted) in FORMS {
        let desk = Desk::having_read(&[("a.md", &format!("{own} opens at 8\n"))]);
        assert_has(&desk.said("search_files", json!({ "pattern": format!("^{quoted} o") })), "1\t");
        desk.replace("a.md", &format!("{quoted} opens at 8"), &format!("{quoted} opens at 9")).unwrap();
        desk.patch(&format!("*** Update File: a.md\n {quoted} opens at 9\n+daily")).unwrap();
        assert_eq!(desk.text("a.md"), format!("{own} opens at 9\ndaily\n"));
    }
}

#[test]
fn a_name_in_another_normal_form_is_the_same_file() {
    for (own, asked) in FORMS {
        let [own_path, path] = [own, asked].map(|name| format!("{name}/{name}.txt"));
        let desk = Desk::new(&[(&own_path, "old\n")]);
        assert_has(&desk.said("list_files", json!({ "pattern": format!("{asked}/*") })), ".txt");
        desk.read(&path);
        desk.write(&path, "new\n").unwrap();
        assert_eq!((desk.text(&own_path), desk.path("").read_dir().unwrap().count()), ("new\n".into(), 1));
    }
}

#[test]
fn a_rule_in_another_normal_form_still_hides_the_file() {
    for (own, ruled) in FORMS {
        let by_file = Desk::new(&[(own, "private"), (".belayignore", ruled)]);
        let by_rule = Desk::new(&[(own, "private")]);
        by_rule.context.files.configure(Options { hidden: vec![ruled.into()], ..Options::default() }).unwrap();
        for desk in [by_file, by_rule] {
            for path in [own, ruled] {
                assert_fails(desk.call("read_file", json!({ "path": path })), IgnoredPath, "kept from you");
            }
            assert_eq!(desk.said("search_files", json!({ "pattern": "private" })), "[No matches.]");
            assert_eq!(desk.context.files.hidden_from_commands().len(), 1);
        }
    }
}

#[test]
fn a_glob_finds_folders_with_brackets_in_their_names() {
    let cases = [
        ("app/[lang]/(shop)/page.tsx", "app/[lang]/(shop)/**"),
        ("app/[lang]/(shop)/page.tsx", "app/[lang]/**/*.[jt]sx"),
        ("app/[[...slug]]/page.tsx", "app/[[...slug]]/*.{ts,tsx}"),
        ("app/[user-id]/[page].tsx", "app/[user-id]/[page].*"),
        ("{{project}}/page.tsx", "{{project}}/**"),
        ("app/b/page.tsx", "app/[ab]/**"),
    ];
    for (path, glob) in cases {
        let desk = Desk::new(&[(path, "MARK\n"), ("app/other/page.tsx", "MARK\n")]);
        let results = [
            desk.said("read_many_files", json!({ "paths": [glob] })),
            desk.said("list_files", json!({ "pattern": glob })),
            desk.said("search_files", json!({ "pattern": "MARK", "glob": glob })),
        ];
        assert!(results.iter().all(|said| said.contains(path) && !said.contains("other")), "{glob}: {results:?}");
    }
}
