//! The patch envelope, and the placing of its hunks in a file.

use belay_base::ErrorCode;
use belay_workspace::{PatchAction, parse_patch};

use crate::mutate::{pick, text};
use crate::{fuzz, workspace};

const FILE: &str = "class A:\n    def é(self):\n        return 1\n\n    def b(self):\n\t\treturn “2”\n\nend\n";
/// No patch names it, so no patch may change it.
const FIRST_LINE: &str = "# 7f3a9c\r\n";
const BODIES: [&str; 6] = [
    "@@ class A:\n@@     def b(self):\n-\t\treturn “2”\n+\t\treturn 3\n",
    "@@ -1,3 +1,3 @@\n class A:\n     def é(self):\n-        return 1\n+        return 2\n+\n",
    "*** Move to: b\n@@\n \n-end\n+END\n*** End of File\n",
    "@@\n def é(self):\n-    return 1\n+    if x:\n+        return 1\n@@\n end\n+more\n\\ No newline at end of file\n",
    "@@\n-  return \"2\"\n+  pass\n*** Add File: c\n+one\n\n+two\n*** Delete File: d\n",
    "@@ def b(self):\n+        pass\n",
];
const PIECES: [&str; 16] = [
    "\n+",
    "\n-",
    "\n ",
    "\n@@",
    "\n@@ ",
    "@@",
    "\n\n",
    "    ",
    "\n-end",
    "\n return 1",
    "\n*** End of File\n",
    "\n*** Update File: a\n",
    "\n*** Add File: ",
    "\n*** Move to:",
    "\n*** Begin Patch\n",
    "\n*** End Patch\n",
];

#[test]
fn a_patch_is_applied_or_refused_and_leaves_other_lines_alone() {
    let (_folder, files) = workspace();
    let make = |random: &mut fastrand::Rng| {
        let body = format!("*** Update File: a\n{}", pick(random, &BODIES));
        let patch = if random.u32(..4) > 0 { text(random, &body, &PIECES) } else { body };
        let file = if random.bool() { text(random, FILE, &PIECES).replace('\0', "") } else { FILE.into() };
        let file = file.replace('\n', if random.u32(..3) == 0 { "\r\n" } else { "\n" });
        (format!("*** Begin Patch\n{patch}\n*** End Patch"), format!("{FIRST_LINE}{file}"))
    };
    fuzz(2_000, make, |(patch, file)| {
        std::fs::write(files.root().join("a"), file).unwrap();
        let applied = parse_patch(patch).and_then(|sections| {
            let mut draft = files.draft(files.writable("a")?, Some("utf-8"))?;
            for section in sections {
                let PatchAction::Update { hunks, .. } = section.action else { continue };
                hunks.iter().try_for_each(|hunk| draft.edit(hunk, false))?;
            }
            draft.finish()
        });
        match applied {
            Ok(change) => assert!(String::from_utf8(change.after.unwrap()).unwrap().contains(FIRST_LINE)),
            Err(error) => {
                assert!(error.code != ErrorCode::Internal && error.message.len() < 20_000, "{error}");
                return false;
            }
        }
        true
    });
}
