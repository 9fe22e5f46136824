use std::fs;

use belay_protocol::HostAsks;
use belay_remote::Programs;

use super::scene::{BELAY, Scene};

#[tokio::test(flavor = "multi_thread")]
async fn a_missing_program_is_sent_only_after_a_yes_and_only_once() {
    let scene = Scene::without_belay();
    scene.program("belay", "echo 0.0.1-another");
    // It stands in for the real one, which is large in this profile.
    let small = scene.program("to-send", &format!("exec '{BELAY}' \"$@\""));
    let (window, programs) = (scene.window_with(None, &small), scene.path("there/.local/share/belay/programs"));

    let message = tokio::join!(window.open(), window.answer(false)).0.unwrap_err().message;
    assert!(message.contains("bin/belay is another version") && message.contains("cargo install"), "{message}");
    assert!(!programs.exists());

    let (opened, question) = tokio::join!(window.open(), window.answer(true));
    opened.unwrap();
    let HostAsks::Install { path, .. } = question else { panic!("{question:?}") };
    assert_eq!(fs::read(path).unwrap(), fs::read(&small).unwrap());
    scene.window_with(None, &small).open().await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_program_that_does_not_run_there_is_removed_again_and_the_cause_is_told() {
    let scene = Scene::without_belay();
    let window = scene.window_with(None, &scene.program("to-send", "echo 'GLIBC_9 not found' >&2; exit 1"));
    let message = tokio::join!(window.open(), window.answer(true)).0.unwrap_err().message;
    assert!(message.contains("GLIBC_9 not found") && message.contains("cargo install"), "{message}");
    assert_eq!(fs::read_dir(scene.path("there/.local/share/belay/programs")).unwrap().count(), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_is_offered_to_another_kind_of_machine() {
    let scene = Scene::without_belay();
    scene.program("uname", "echo Linux riscv64");
    let message = scene.window_with(None, BELAY.as_ref()).open().await.unwrap_err().message;
    assert!(message.contains("It runs Linux riscv64"), "{message}");
}

#[test]
fn the_static_program_is_the_one_to_send_where_there_is_one() {
    let usr = tempfile::tempdir().unwrap();
    for folder in ["bin", "lib/belay"] {
        fs::create_dir_all(usr.path().join(folder)).unwrap();
    }
    for path in ["bin/belay", "lib/belay/belay-static", "bin/belay-static"] {
        fs::write(usr.path().join(path), path).unwrap();
        let chosen = Programs::beside(usr.path().join("bin/belay-desktop")).belay;
        assert_eq!(fs::read_to_string(chosen).unwrap(), path);
    }
}
