use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;

use super::{belay, results, write};
use crate::model::command;
use crate::place::{KEY, Place, wait_for};

#[test]
fn a_bare_path_is_completed_by_the_login_shell_which_is_read_once() {
    let place = Place::new(&[], [command("greet"), command("echo $FROM_PROFILE")]);
    write(&place, "../bin/greet", "#!/bin/sh\necho hello");
    fs::set_permissions(place.path("../bin/greet"), fs::Permissions::from_mode(0o755)).unwrap();
    write(
        &place,
        "../.profile",
        "echo welcome; echo x >> ~/logins; read x; sleep 600 &\nexport PATH=~/bin:$PATH FROM_PROFILE='a\nb'",
    );
    let mut program = belay(&place, "auto");
    program.env("PATH", "/usr/bin:/bin").env("SHELL", "/bin/bash");
    assert_eq!(results(program), [("hello\n".into(), 0.into()), ("a b\n".into(), 0.into())]);
    assert_eq!(place.read("../logins").unwrap(), "x\n");
}

#[test]
fn a_command_gets_no_key_and_nothing_of_an_app_image() {
    for mode in ["auto", "full"] {
        let place = Place::new(&[], [command("env")]);
        write(&place, "../.profile", "export OPENAI_API_KEY=dummy-from-profile");
        let mut program = belay(&place, mode);
        program.envs([
            ("ANTHROPIC_API_KEY", "dummy-from-launcher"),
            ("APPIMAGE", "/a/Belay"),
            ("APPDIR", "/mount_belay"),
        ]);
        program.envs([("LD_LIBRARY_PATH", "/mount_belay/lib:/opt/lib"), ("PYTHONHOME", "/mount_belay/usr")]);
        let (variables, _) = results(program).remove(0);
        assert!(variables.contains("LD_LIBRARY_PATH=/opt/lib\n"));
        for gone in [KEY, "dummy-from", "mount_belay", "APPIMAGE", "PYTHONHOME"] {
            assert!(!variables.contains(gone), "{gone} in {mode} mode");
        }
    }
}

#[test]
fn no_process_outlives_belay_whether_it_quits_or_is_killed() {
    // Each process inherits a lock, which is free once the last of them is gone.
    let job = "exec 9>job; flock 9; setsid -f sleep 600; (trap '' TERM; sleep 600) &";
    let waiting = "exec 9>call; flock 9; timeout 600 sleep 600 & touch started; until [ -e go ]; do sleep 0.05; done";
    for (mode, killed) in [("auto", true), ("full", true), ("auto", false), ("full", false)] {
        let place = Place::new(&[], [command(job), command(waiting)]);
        let held = || ["job", "call"].map(|lock| File::open(place.path(lock)).unwrap().try_lock().is_err());
        let mut program = belay(&place, mode).spawn().unwrap();
        wait_for(|| place.path("started").exists());
        assert_eq!(held(), [true; 2]);
        if killed {
            program.kill().unwrap()
        } else {
            write(&place, "go", "")
        }
        program.wait().unwrap();
        wait_for(|| held() == [false; 2]);
    }
}
