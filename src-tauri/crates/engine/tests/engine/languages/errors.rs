//! What the model is told after its edits.

use belay_engine::{Choices, Mode, Span};
use serde_json::json;

use super::{Server, bench_with, errors, verdicts};
use crate::bench::assert_has;
use crate::model::{call, command, read, replace};

/// `lib` has `twice`, and `user` calls it on line 2 and has an old error about `nowhere` on line 3.
struct Project {
    server: Server,
    lib: (&'static str, &'static str),
    user: (&'static str, &'static str),
    /// An edit of `lib` that breaks `user`.
    breaking: (&'static str, &'static str),
}

const fn typescript(server: Server) -> Project {
    Project {
        server,
        lib: ("lib.ts", "export function twice(n: number) {\n  return 2;\n}\n"),
        user: ("user.ts", "import { twice } from './lib';\ntwice(1);\nnowhere();\n"),
        breaking: ("n: number", "n: number, m: number"),
    }
}

async fn tells_new_errors_and_forgets_cured_ones(Project { server, lib, user, breaking }: Project) {
    let mut bench = bench_with(server, &[user, lib, ("tsconfig.json", "{}")]).await;
    assert_eq!(errors(&bench, user.0).await, [3]);

    bench.turn(Mode::Full, [read(lib.0), replace(lib.0, "return 2", "return 3")]).await;
    assert_has(&verdicts(&bench)[0], "no new errors");

    bench.turn(Mode::Full, [replace(lib.0, breaking.0, breaking.1)]).await;
    let told = &verdicts(&bench)[1];
    assert_has(told, &format!("new errors after your edits:\n{}:2: ", user.0));
    assert!(!told.contains("nowhere"), "{told}");

    bench.chat().undo(Span::LastTurn, Choices::default()).await.unwrap();
    assert_eq!(errors(&bench, user.0).await, [3]);

    bench.write(lib.0, &lib.1.replace(breaking.0, breaking.1));
    assert_eq!(errors(&bench, user.0).await, [2, 3]);
    bench.write("good.txt", lib.1);
    let cure = command(&format!("cp good.txt {} && sed -i 3d {}", lib.0, user.0));
    bench.turn(Mode::Full, [cure, call("get_diagnostics", json!({}))]).await;
    assert_has(bench.model.said("tool").last().unwrap(), "No errors (files checked: 2)");
}

#[tokio::test(flavor = "multi_thread")]
async fn with_pyright() {
    tells_new_errors_and_forgets_cured_ones(Project {
        server: Server::Pyright,
        lib: ("lib.py", "def twice(n: int):\n    return 2\n"),
        user: ("user.py", "from lib import twice\ntwice(1)\nnowhere()\n"),
        breaking: ("n: int", "n: int, m: int"),
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn with_typescript_7() {
    tells_new_errors_and_forgets_cured_ones(typescript(Server::TypeScript7)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn with_typescript_language_server() {
    tells_new_errors_and_forgets_cured_ones(typescript(Server::TypeScript6)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn with_clangd() {
    tells_new_errors_and_forgets_cured_ones(Project {
        server: Server::Clangd,
        lib: ("lib.h", "static int twice(int n) {\n  return 2;\n}\n"),
        user: ("user.c", "#include \"lib.h\"\nint f(void) { return twice(1); }\nint g(void) { return nowhere; }\n"),
        breaking: ("int n", "int n, int m"),
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn only_the_end_of_a_reply_counts_and_a_new_error_holds_back_its_completion() {
    let Project { server, lib, user, breaking } = typescript(Server::TypeScript7);
    let mut bench = bench_with(server, &[user, lib]).await;
    let edit = |path, old, new| json!({ "path": path, "edits": [{ "old_text": old, "new_text": new }] });
    let both = replace(lib.0, breaking.0, breaking.1).and("replace_in_file", edit(user.0, "twice(1)", "twice(1, 2)"));
    let hasty = replace(user.0, "twice(1, 2)", "twice()").and("attempt_completion", json!({ "result": "Done." }));
    bench.turn(Mode::Full, [read(lib.0), read(user.0), both, hasty]).await;
    let told = verdicts(&bench);
    assert_has(&told[0], "no new errors");
    assert_has(&told[1], "user.ts:2: Expected 2 arguments");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_file_that_imports_a_changed_type_through_another_is_checked() {
    let files = [
        ("page.ts", "import type { User } from './index';\nexport const user: User = { name: '' };\n"),
        ("index.ts", "export * from './model';\n"),
        ("model.ts", "export interface User {\n  name: string;\n}\n"),
    ];
    let mut bench = bench_with(Server::TypeScript7, &files).await;
    bench.turn(Mode::Full, [read("model.ts"), replace("model.ts", "string;", "string;\n  age: number;")]).await;
    assert_has(&verdicts(&bench)[0], "page.ts:2: Property 'age' is missing");
}
