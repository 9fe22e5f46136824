use std::fs;
use std::time::Duration;

use belay_engine::ErrorCode;

use crate::bench::Bench;

#[tokio::test]
async fn a_watch_tells_of_a_new_file_and_passes_over_a_missing_folder() {
    let bench = Bench::new(&[("src/a.txt", "")]).await;
    let mut watch = bench.workspace.watch(vec!["gone".into(), "src".into()]).await.unwrap();
    bench.write("src/b.txt", "");
    assert_eq!(tokio::time::timeout(Duration::from_secs(60), watch.changed()).await, Ok(Some(())));
}

#[tokio::test]
async fn only_images_inside_are_shown_as_images() {
    let bench = Bench::new(&[("text.png", "words")]).await;
    for path in ["dot.png", "../dot.png"] {
        fs::write(bench.path(path), crate::composing::dot()).unwrap();
    }
    assert!(bench.workspace.read_image("dot.png").await.unwrap().starts_with("data:image/png;base64,iVBOR"));
    for (path, code) in [("text.png", ErrorCode::WrongFileType), ("../dot.png", ErrorCode::OutsideWorkspace)] {
        assert_eq!(bench.workspace.read_image(path).await.unwrap_err().code, code);
    }
}

#[cfg(unix)]
#[tokio::test]
async fn nothing_that_could_run_goes_to_the_systems_editor() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let bench =
        Bench::new(&[("a.py", "1"), ("run.sh", "true"), ("a.desktop", "[Desktop Entry]"), ("a.bin", "\0\0\x01")]).await;
    fs::set_permissions(bench.path("run.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    symlink("a.desktop", bench.path("link.txt")).unwrap();
    assert_eq!(bench.workspace.editable("a.py").await.unwrap(), bench.path("a.py"));
    for path in ["run.sh", "a.desktop", "link.txt", "a.bin", "."] {
        assert!(bench.workspace.editable(path).await.is_err(), "{path}");
    }
}
