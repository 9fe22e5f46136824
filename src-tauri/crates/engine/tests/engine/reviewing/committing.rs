use std::time::Duration;

use belay_engine::{ErrorCode, ReviewScope, Span};

use super::{edits, rows};
use crate::bench::{Bench, assert_has};
use crate::model::{command, replace, say};

#[tokio::test]
async fn the_agents_hunks_are_committed_and_the_users_staged_and_unstaged_lines_stay_so() {
    let mut bench = Bench::in_git(&[("a.txt", &rows(&[])), ("b.txt", "b\n"), (".gitignore", ".env\n")]).await;
    bench.write("a.txt", &rows(&[(4, "staged")]));
    bench.sh("echo new > staged.txt && git add -A && echo mine >> b.txt && echo mine > untracked.txt");
    bench.write("a.txt", &rows(&[(4, "staged"), (6, "mine")]));
    bench
        .agent([edits("a.txt", &[5, 30]), vec![command("echo x > made.sh; chmod +x made.sh; echo k > .env")]].concat())
        .await;
    let scope = bench.scope();

    let mut parts = bench.parts(&scope, Some(0)).await;
    parts.truncate(1);
    bench.workspace.commit(&scope, &parts, "First").await.unwrap();
    assert_eq!(bench.sh("git show HEAD:a.txt"), rows(&[(5, "agent")]));
    let left = bench.review(&scope).await.files;
    assert_eq!(left.iter().map(|file| file.review.diff.hunks.len()).collect::<Vec<_>>(), [1, 1, 1]);

    bench.commit(&scope, None).await.unwrap();
    assert_eq!(bench.sh("git show HEAD:a.txt"), rows(&[(5, "agent"), (30, "agent")]));
    assert_eq!(bench.sh("git show :a.txt"), rows(&[(4, "staged"), (5, "agent"), (30, "agent")]));
    assert_eq!(bench.read("a.txt").unwrap(), rows(&[(4, "staged"), (5, "agent"), (6, "mine"), (30, "agent")]));
    assert_eq!(bench.sh("git status --short"), "MM a.txt\n M b.txt\nA  staged.txt\n?? untracked.txt\n");
    assert_has(bench.sh("git ls-tree HEAD made.sh"), "100755");
    let review = bench.review(&scope).await;
    assert_eq!((review.committed, review.files.len(), review.files[0].is_ignored), (2, 1, true));
}

#[tokio::test]
async fn a_line_can_be_committed_again_and_again_whoever_committed_or_kept_it_before() {
    let mut bench = Bench::in_git(&[("a.txt", &rows(&[]))]).await;
    bench.agent(edits("a.txt", &[5])).await;
    bench.chat().keep(Span::Chat, None, None).await.unwrap();
    for (old, new) in [("agent", "second"), ("second", "third"), ("third", "row")] {
        bench.agent([replace("a.txt", &format!("{old} 5;"), &format!("{new} 5;"))]).await;
        bench.commit(&bench.scope(), None).await.unwrap();
        assert_eq!(bench.sh("git show HEAD:a.txt"), rows(&[(5, new)]));
    }
    bench.agent(edits("a.txt", &[20])).await;
    bench.sh("git commit -qam 'By hand'");
    bench.agent([replace("a.txt", "agent 20;", "later 20;")]).await;
    bench.commit(&bench.scope(), None).await.unwrap();
    assert_eq!(bench.sh("git status --short"), "");
}

#[tokio::test]
async fn what_can_not_be_committed_alone_or_safely_is_refused_and_nothing_changes() {
    for (before, after, said) in [
        ("sed -i 's/row 5;/my row 5;/' a.txt", "true", "interwoven with other uncommitted work"),
        ("sed -i 's/row 5;/only staged/' a.txt; git add a.txt; git show HEAD:a.txt > a.txt", "true", "You have staged"),
        ("true", "git rev-parse HEAD > .git/MERGE_HEAD", "middle of a merge"),
        (
            "true",
            "printf '#!/bin/sh\\necho Lint says no; exit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/*",
            "Lint says no",
        ),
    ] {
        let mut bench = Bench::in_git(&[("a.txt", &rows(&[]))]).await;
        bench.sh(before);
        bench.agent(edits("a.txt", &[5])).await;
        bench.sh(after);
        let state = || bench.sh("git rev-parse HEAD; git ls-files -s; cat a.txt");
        let was = state();
        assert_has(bench.commit(&bench.scope(), None).await.unwrap_err().message, said);
        assert_eq!(state(), was);
    }
}

#[tokio::test]
async fn only_what_was_shown_is_committed_and_a_hooks_addition_is_told() {
    let bench = Bench::in_git(&[("a.txt", &rows(&[]))]).await;
    let scope = ReviewScope::Uncommitted;
    bench.write("a.txt", &rows(&[(5, "mine"), (30, "mine")]));
    let seen = bench.parts(&scope, None).await;
    bench.write("a.txt", &rows(&[(5, "mine"), (30, "newer")]));
    assert_eq!(bench.workspace.commit(&scope, &seen, "x").await.unwrap_err().code, ErrorCode::StaleFile);

    bench.sh("printf '#!/bin/sh\\necho 1 > stamp; git add stamp' > .git/hooks/pre-commit; chmod +x .git/hooks/*");
    assert_eq!(bench.commit(&scope, Some(1)).await.unwrap().altered_by_hooks, ["stamp"]);
    assert_eq!(bench.sh("git show HEAD:a.txt; git status --short"), rows(&[(30, "newer")]) + " M a.txt\n");
}

#[tokio::test]
async fn line_ends_and_filters_are_converted_as_git_would() {
    let crlf = |changed| rows(changed).replace('\n', "\r\n");
    let mut bench =
        Bench::in_git(&[("a.txt", &crlf(&[])), (".gitattributes", "*.txt text eol=crlf\n*.up filter=up\n")]).await;
    bench.sh("git config filter.up.clean 'tr a-z A-Z'");
    bench.write("a.txt", &crlf(&[(20, "mine")]));
    bench.agent([edits("a.txt", &[5]), vec![command("echo quiet > b.up")]].concat()).await;
    bench.commit(&bench.scope(), None).await.unwrap();
    assert_eq!(bench.sh("git show HEAD:a.txt HEAD:b.up"), rows(&[(5, "agent")]) + "QUIET\n");
    assert_eq!(bench.review(&bench.scope()).await.files, []);
}

#[tokio::test]
async fn renames_moves_and_deletions_are_committed_from_a_subfolder_too() {
    let files = [("app/a.txt", &*rows(&[])), ("app/old/x", "x\n"), ("app/gone", "gone\n"), ("other", "o\n")];
    let mut bench = Bench::in_git(&files).await;
    bench.workspace = bench.engine.workspace(bench.path("app")).await.unwrap();
    bench.write("../other", "mine\n");
    bench.agent([command("mv a.txt 'b ü.txt'; echo end >> b*; mv old new; rm gone")]).await;
    let files = bench.review(&bench.scope()).await.files;
    assert_eq!((files[0].renamed_from.as_deref(), files[0].review.diff.added), (Some("a.txt"), 1));
    bench.commit(&bench.scope(), None).await.unwrap();
    assert_eq!(bench.sh("git status --short"), " M ../other\n");
    assert_eq!(bench.review(&bench.scope()).await.files, []);
}

#[tokio::test]
async fn a_first_commit_needs_no_earlier_one() {
    let mut bench = Bench::in_git(&[]).await;
    bench.sh("git update-ref -d HEAD; rm .git/index; echo mine > mine");
    bench.agent([command("echo a > a")]).await;
    bench.commit(&bench.scope(), None).await.unwrap();
    assert_eq!(bench.sh("git ls-tree --name-only HEAD; git status --short"), "a\n?? mine\n");
}

#[tokio::test]
async fn a_switch_overwrites_nothing_and_a_push_reaches_the_remote() {
    let bench = Bench::in_git(&[(".gitignore", "local\n")]).await;
    bench.sh("git switch -qc other; echo theirs > local; git add -f local; git commit -qm x; git switch -q main");
    bench.sh("echo mine > local; git init -q --bare ../remote; git remote add origin ../remote");
    assert_eq!(bench.workspace.switch_branch("other", false).await.unwrap_err().code, ErrorCode::GitFailed);
    assert_eq!(bench.workspace.switch_branch("--force", false).await.unwrap_err().code, ErrorCode::InvalidArguments);
    bench.workspace.switch_branch("fix/it", true).await.unwrap();
    bench.workspace.push().await.unwrap();
    assert_eq!(bench.sh("git -C ../remote rev-parse fix/it; cat local"), bench.sh("git rev-parse HEAD") + "mine\n");
    assert_eq!(bench.workspace.git_status().await.unwrap().unwrap().upstream.unwrap(), "origin/fix/it");
}

#[tokio::test]
async fn a_drafted_message_comes_from_the_chosen_change_and_earlier_messages_and_no_secret() {
    let bench = Bench::in_git(&[]).await;
    bench.sh("echo hello > a.txt; echo TOKEN=hush > .env");
    bench.model.script([say("```\nfeat: greet\n```")]);
    let (scope, parts) = (ReviewScope::Uncommitted, bench.parts(&ReviewScope::Uncommitted, None).await);
    assert_eq!(bench.workspace.draft_commit_message(&scope, &parts, None).await.unwrap(), "feat: greet");
    let asked = bench.model.said("user").concat();
    assert_eq!(["feat: begin", "hello", "hush"].map(|part| asked.contains(part)), [true, true, false]);
}

#[tokio::test]
async fn everyday_changes_are_committed_once_and_then_leave_the_review() {
    for (agent, user, status) in [
        ("git mv a.txt c.txt; echo more >> c.txt", "true", ""),
        ("seq 9 > new", "echo mine >> new", " M new\n"),
        ("rm a.txt; mkdir a.txt; echo z > a.txt/f", "true", ""),
        (r"sed -i 's/^def b/def agent\n  return\n\n&/' code", "true", ""),
    ] {
        let mut bench =
            Bench::in_git(&[("a.txt", &rows(&[])), ("code", "def a\n  return\n\ndef b\n  return\n\n")]).await;
        bench.sh(r"sed -i 's/^def b/def user\n  return\n\n&/' code");
        bench.agent([command(agent)]).await;
        bench.sh(user);
        bench.commit(&bench.scope(), None).await.unwrap();
        assert_eq!(bench.sh("git status --short"), format!(" M code\n{status}"), "{agent}");
        assert_eq!(bench.review(&bench.scope()).await.files, [], "{agent}");
    }
}

#[tokio::test]
async fn a_staged_file_is_not_dropped_to_make_room_for_a_folder() {
    let mut bench = Bench::in_git(&[]).await;
    bench.sh("echo only > x; git add x; rm x");
    bench.agent([command("mkdir x; echo f > x/f")]).await;
    assert_eq!(bench.commit(&bench.scope(), None).await.unwrap_err().code, ErrorCode::Conflict);
    assert_eq!(bench.sh("git show :x"), "only\n");
}

#[tokio::test]
async fn a_commit_that_is_cut_short_lets_its_hook_clean_up_and_stages_no_reversal() {
    for (hook, status) in [("pre-commit", "A  a\n"), ("post-commit", "")] {
        let bench = Bench::in_git(&[]).await;
        bench.write(
            &format!(".git/hooks/{hook}"),
            "#!/bin/sh\ntrap 'touch ../cleaned; exit 1' INT\ntouch ../begun\nfor _ in $(seq 60); do sleep 1; done",
        );
        bench.sh("chmod +x .git/hooks/*; echo a > a");
        let appears = async |path| {
            while !bench.path(path).exists() {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        };
        tokio::select! {
            outcome = bench.commit(&ReviewScope::Uncommitted, None) => panic!("{outcome:?}"),
            () = appears("../begun") => {}
        }
        tokio::time::timeout(Duration::from_secs(30), appears("../cleaned")).await.unwrap();
        assert_eq!(bench.sh("git status --short"), status);
    }
}

#[tokio::test]
async fn a_change_right_beside_a_committed_one_does_not_bring_that_again() {
    for (first, by_hand) in
        [(r"NEW\nb", false), (r"b\nNEW", true), (r"\nb", false), (r"\nb", true), ("", false), ("", true)]
    {
        let mut bench = Bench::in_git(&[("f", "a\nb\nc\nd\nx\nx\nx\nend\n")]).await;
        bench.sh("echo mine >> f");
        let (first, second) =
            if first.is_empty() { ("/^b$/d".into(), "s/^c$/C/") } else { (format!("s/^b$/{first}/"), "s/^b$/B/") };
        bench.agent([command(&format!("sed -i '{first}' f"))]).await;
        if by_hand {
            bench.sh(
                "git update-index --cacheinfo 100644,$(sed /mine/d f | git hash-object -w --stdin),f; git commit -qm x",
            );
        } else {
            bench.commit(&bench.scope(), None).await.unwrap();
        }
        bench.agent([command(&format!("sed -i '{second}' f"))]).await;
        bench.commit(&bench.scope(), None).await.unwrap();
        assert_eq!(bench.sh("git show HEAD:f") + "mine\n", bench.read("f").unwrap(), "{first} {by_hand}");
        assert_eq!(bench.review(&bench.scope()).await.files, [], "{first} {by_hand}");
    }
}

#[tokio::test]
async fn wiping_the_users_uncommitted_lines_does_not_pass_for_committed() {
    let mut bench = Bench::in_git(&[("a.txt", &rows(&[]))]).await;
    bench.write("a.txt", &rows(&[(5, "mine")]));
    bench.agent([command("git checkout -- a.txt")]).await;
    assert_eq!(bench.review(&bench.scope()).await.files[0].review.diff.removed, 1);
}
