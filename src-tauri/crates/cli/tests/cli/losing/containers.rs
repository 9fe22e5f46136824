//! A workspace that lies in the lower layer of an overlay, as in a container's image.

use serde_json::json;

use super::Desk;
use crate::model::{call, read};

const IN_THE_OVERLAY: &str = "
    mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=spare overlay image
    cd image/project
    renames=?renameat,?renameat2
    strace -fo/dev/null -P b -etrace=$renames -einject=$renames:signal=KILL $BELAY run --mode full Go. || true
    cat a b
    $BELAY changes >&2
    cat a b";

#[test]
fn the_first_edit_is_taken_back_after_a_kill() {
    let desk = Desk::new(true);
    desk.user("mkdir -p lower/project upper spare image; echo old | tee lower/project/a lower/project/b");
    let patch = "*** Begin Patch\n*** Update File: a\n-old\n+new\n*** Update File: b\n-old\n+new\n*** End Patch";
    desk.place.model.script([read("a"), read("b"), call("apply_patch", json!({ "patch": patch }))]);
    let script = format!("BELAY=$BELAY unshare --map-root-user --mount bash -ec '{IN_THE_OVERLAY}'");
    assert_eq!(desk.user(&script), "new\nold\nold\nold\n");
}
