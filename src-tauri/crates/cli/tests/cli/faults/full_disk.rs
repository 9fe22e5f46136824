//! The workspace, the home or both on small file systems that fill up. They are mounted in a private namespace.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

use super::case::campaign_in;
use crate::place::Ran;

const INSIDE: &str = "BELAY_TEST_IN_NAMESPACE";
const UNSHARE: [&str; 3] = ["--user", "--map-root-user", "--mount"];

#[test]
fn a_disk_that_fills_loses_nothing() {
    if std::env::var_os(INSIDE).is_none() {
        return repeat_in_a_namespace();
    }
    let mount = |path: &Path| succeeds(Command::new("mount").args(["-t", "tmpfs", "-o", "size=8m", "tmpfs"]).arg(path));
    let mount_both = |work: &Path, home: &Path| assert!(mount(work) && mount(home));
    campaign_in(mount_both, 4, |mut case| {
        let disks = [case.place.path(""), case.home()];
        // In `.git`, where the journal does not look.
        let ballast = [disks[0].join(".git/ballast"), disks[1].join("ballast")];
        let ballast = [&ballast[..1], &ballast[1..], &ballast[..]][case.random.usize(..3)];
        let mut child = case.start(0);
        case.wait_for_a_random_moment(&mut child);
        ballast.iter().for_each(|path| fill(path, 4_096 * case.random.u64(..4).pow(3)));
        let ran = Ran::from(child.wait_with_output().unwrap());
        assert!(ran.status == 0 || (ran.status == 1 && ran.err.contains("disk")), "{}", ran.err);
        ballast.iter().for_each(|path| fs::remove_file(path).unwrap());
        case.check();
        assert!(succeeds(Command::new("umount").arg("--lazy").args(disks)));
    });
}

fn fill(path: &Path, spared_bytes: u64) {
    let mut file = File::create(path).unwrap();
    assert_eq!(io::copy(&mut io::repeat(0), &mut file).unwrap_err().kind(), io::ErrorKind::StorageFull);
    file.set_len(file.metadata().unwrap().len().saturating_sub(spared_bytes)).unwrap();
}

fn repeat_in_a_namespace() {
    if !succeeds(
        Command::new("unshare").args(UNSHARE).args(["mount", "-t", "tmpfs", "tmpfs"]).arg(std::env::temp_dir()),
    ) {
        // Past the test runner, which hides what a passing test prints.
        return io::stderr().write_all(b"SKIPPED: the full disk, which needs a private mount namespace.\n").unwrap();
    }
    let mut test = Command::new("unshare");
    test.args(UNSHARE).arg(std::env::current_exe().unwrap()).arg("a_disk_that_fills_loses_nothing").env(INSIDE, "1");
    assert!(Ran::from(test.output().unwrap()).exits(0).out.contains(" 1 passed"));
}

fn succeeds(command: &mut Command) -> bool {
    command.status().is_ok_and(|status| status.success())
}
