//! The user sets a file's encoding, or the project's.

use belay_engine::{EncodingSource, ErrorCode, Mode};
use serde_json::json;

use crate::bench::Bench;
use crate::model::{read, replace};

/// `// 按键` in GBK, which is valid in several other encodings too.
const SHORT: &[u8] = b"// \xB0\xB4\xBC\xFC\nx = 1\n";

async fn found(bench: &Bench, path: &str) -> (String, EncodingSource, bool) {
    let encoding = bench.workspace.encoding(path).await.unwrap();
    (encoding.name, encoding.source, encoding.doubtful)
}

#[tokio::test]
async fn the_users_choice_for_a_file_lasts_and_outranks_an_earlier_read() {
    let mut bench = Bench::new(&[]).await;
    std::fs::write(bench.path("a.c"), SHORT).unwrap();
    bench.workspace.set_file_encoding("a.c", Some("big5")).unwrap();
    bench.turn(Mode::Full, [read("a.c")]).await;
    bench.workspace.set_file_encoding("./a.c", Some("cp936")).unwrap();
    bench.restart().await;
    assert_eq!(found(&bench, "a.c").await, ("GBK".into(), EncodingSource::File, false));
    assert_eq!(bench.workspace.read_file("a.c").await.unwrap(), "// 按键\nx = 1\n");

    let edit = || replace("a.c", "x = 1", "x = 1 // 大");
    bench.turn(Mode::Full, [edit(), read("a.c"), edit()]).await;
    assert_eq!(bench.codes(), json!([null, "encoding_error", null, null]));
    assert_eq!(std::fs::read(bench.path("a.c")).unwrap(), b"// \xB0\xB4\xBC\xFC\nx = 1 // \xB4\xF3\n");

    bench.workspace.set_file_encoding("a.c", None).unwrap();
    assert_eq!(found(&bench, "a.c").await.1, EncodingSource::Guess);
    assert_eq!(
        bench.workspace.set_file_encoding("a.c", Some("klingon")).unwrap_err().code,
        ErrorCode::InvalidArguments
    );
    assert_eq!(bench.workspace.set_file_encoding("../a.c", Some("gbk")).unwrap_err().code, ErrorCode::OutsideWorkspace);
}

#[tokio::test]
async fn the_projects_encoding_settles_a_guess_and_leaves_utf_8_alone() {
    let bench = Bench::new(&[("b.c", "// 按键\n")]).await;
    std::fs::write(bench.path("a.c"), SHORT).unwrap();
    bench.workspace.set_default_encoding(Some("gbk")).unwrap();
    assert_eq!(found(&bench, "a.c").await, ("GBK".into(), EncodingSource::Default, false));
    assert_eq!(found(&bench, "b.c").await, ("UTF-8".into(), EncodingSource::Content, false));
}
