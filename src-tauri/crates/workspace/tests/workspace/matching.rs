//! Where an edit lands, and what it leaves there.

use belay_base::ErrorCode::{AmbiguousMatch, InvalidArguments, LimitReached, NoMatch};
use belay_workspace::{Edit, parse_patch};

use crate::scratch::{Scratch, hunks};

#[test]
fn a_loose_match_is_written_in_the_files_own_style() {
    let cases = [
        ("\tfoo()\n", "    foo()", "    bar()", "\tbar()\n"),
        ("\tfoo()\n", "    foo()", "    if x {\n        foo()\n    }", "\tif x {\n\t\tfoo()\n\t}\n"),
        (
            "  if a:\n    b\n",
            "if a:\n    b",
            "if a:\n    b\n    if c:\n        d",
            "  if a:\n    b\n    if c:\n        d\n",
        ),
        ("\tif a:\n\t\tb\n", "    if a:\n        b\n", "    if a:\n        c\n", "\tif a:\n\t\tc\n"),
        ("a  \nb\n", "a\nb", "a\nc", "a  \nc\n"),
        ("a\n\n\nb\nz\n", "a\nb", "a\nc", "a\n\n\nc\nz\n"),
        ("a\n\tb\nc\n", "  b\n", "", "a\nc\n"),
        ("f(a,b);\n", "a, b ", "c ", "f(c);\n"),
        ("m = 'don’t' + x\n", "m = 'don't' + x", "m = 'don't' + y", "m = 'don’t' + y\n"),
        ("“a” – b\n", "\"a\" - b", "\"c\" - b", "“c” – b\n"),
        ("x = a+b\n", "x = a + b", "x = a or b", "x = a or b\n"),
        ("x  =  1  # one\n", "x = 1 # one", "x = 2 # one", "x  =  2  # one\n"),
        // The blank line that these remove is not in the file.
        ("a\nb\n", "a\n\n", "c\n", "c\nb\n"),
        ("a\nb\n", "\n\nb", "\nc", "a\nc\n"),
    ];
    let scratch = Scratch::new();
    for (text, old, new, wanted) in cases {
        assert_eq!(scratch.edited(text, &[Edit::new(old, new, false)]).unwrap(), wanted, "{old:?} in {text:?}");
    }
}

#[test]
fn anything_looser_or_not_unique_is_refused() {
    let cases = [
        ("let total = 1;\n", "let totl = 1;", false, NoMatch),
        ("return x\n", "returnx", false, NoMatch),
        ("a - -b\n", "a --b", false, NoMatch),
        ("x = 10\n", "x=1", false, NoMatch),
        ("max = 1\n", "x=1", false, NoMatch),
        ("# a\nb()\n", "# a b()", false, NoMatch),
        ("Foo()\n", "foo ()", false, NoMatch),
        ("a = 1\n", "1\ta = 1", false, NoMatch),
        ("a a a\n", "a a", false, AmbiguousMatch),
        ("max_retries = 10\n", "retries = 1", false, NoMatch),
        ("limit = 1.25\n", "limit = 1", false, NoMatch),
        ("cafe\u{301}\n", "cafe", false, NoMatch),
        ("\tx=1\n  x=1\n", "x = 1", false, AmbiguousMatch),
        ("\tx=1\n  x=1\n", "x = 1", true, AmbiguousMatch),
        ("a\n", "", false, InvalidArguments),
        (&"a ".repeat(100_001), "a", true, LimitReached),
    ];
    let scratch = Scratch::new();
    for (text, old, all, code) in cases {
        assert_eq!(scratch.edited(text, &[Edit::new(old, "new", all)]).unwrap_err().code, code, "{old:?}");
    }
}

#[test]
fn hunks_land_by_their_context_anchor_and_order() {
    let two = "def f():\n    x = 1\ndef f2():\n    x = 1\n";
    let cases = [
        ("a\nb\nc\n", " a\n-b\n+B\n c", Ok("a\nB\nc\n")),
        ("a\r\nb\r\n", "@@ -1,2 +1,3 @@\n a\n+n\n b", Ok("a\r\nn\r\nb\r\n")),
        ("a\nb", "-b\n+B", Ok("a\nB")),
        ("a\nb", "-b", Ok("a")),
        ("a\nb", "+c\n*** End of File", Ok("a\nb\nc")),
        ("a\nb", "+c", Err(AmbiguousMatch)),
        ("a\nb", "-b\n-\n+cd", Ok("a\ncd")),
        ("a\nb\n", "-\n-b\n+c", Ok("a\nc\n")),
        ("a\nb\n", "+n\n \n b", Ok("a\nn\n\nb\n")),
        ("a\n\n b\n", "-\n-b\n+c", Ok("a\n c\n")),
        ("xa\na\n", "-a\n+b", Ok("xa\nb\n")),
        ("a\nb\na\n", "-a\n+z\n*** End of File", Ok("a\nb\nz\n")),
        ("a\nb\na\n", "-b\n+B\n@@\n-a\n+z", Ok("a\nB\nz\n")),
        ("a\nb\n", "-b\n+B\n@@\n-a\n+A", Ok("A\nB\n")),
        ("\ta\n\tb\n", "     a\n+    n\n     b", Ok("\ta\n\tn\n\tb\n")),
        (two, "@@ def f2():\n-    x = 1\n+    x = 2", Ok("def f():\n    x = 1\ndef f2():\n    x = 2\n")),
        (two, "@@ def f():\n+    y = 0", Ok("def f():\n    y = 0\n    x = 1\ndef f2():\n    x = 1\n")),
        ("impl A\na\nb\nimpl AB\nb\n", "@@ impl A\n-a\n+1\n@@ impl A\n-b\n+2", Ok("impl A\n1\n2\nimpl AB\nb\n")),
        (two, "-    x = 1\n+    x = 2", Err(AmbiguousMatch)),
        (two, "@@ def f():\n-x=1\n+x=2", Ok("def f():\n    x = 2\ndef f2():\n    x = 1\n")),
        (two, "@@ def g():\n-    x = 1\n+    x = 2", Err(NoMatch)),
    ];
    let scratch = Scratch::new();
    for (text, body, wanted) in cases {
        let result = scratch.edited(text, &hunks(body).unwrap()).map_err(|error| error.code);
        assert_eq!(result, wanted.map(String::from), "{body:?} in {text:?}");
    }
}

#[test]
fn a_broken_patch_is_refused_with_its_fault() {
    let cases = [
        ("*** Begin Patch\n*** Add File: a\n+x", "*** End Patch"),
        ("*** Begin Patch\n*** End Patch", "names no file"),
        ("*** Begin Patch\n--- a/x\n*** End Patch", "--- a/x"),
        ("*** Begin Patch\n*** Add File: a\nbare\n*** End Patch", "starts with `+`"),
        ("*** Begin Patch\n*** Update File: a\n same\n*** End Patch", "no `+` or `-` line for a"),
        ("*** Begin Patch\n*** Update File: a\né\n*** End Patch", "\"é\""),
    ];
    for (patch, said) in cases {
        let message = parse_patch(patch).unwrap_err().message;
        assert!(message.contains(said), "{message}");
    }
}
