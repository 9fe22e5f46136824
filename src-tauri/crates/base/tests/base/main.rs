use belay_base::text::{clip, head, tail};

#[test]
fn cuts_never_split_a_character() {
    assert_eq!(head("中文中文", 10), "中文中");
    assert_eq!(tail("中文中文", 10), "文中文");
    assert_eq!(clip("中文中文", 10), "中文中…");
    assert_eq!((head("中", 0), tail("中", 2)), ("", ""));
}

#[test]
fn text_that_fits_is_whole() {
    assert_eq!((head("abc", 9), tail("abc", 9), &*clip("abc", 3)), ("abc", "abc", "abc"));
}
