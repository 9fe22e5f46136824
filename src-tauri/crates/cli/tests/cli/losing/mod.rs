//! The ways in which an undo could lose or garble work, each tried as root and as an ordinary user.

/// Makes two tests of a function that takes a [`Desk`].
macro_rules! cases {
    ($(fn $name:ident($desk:ident) $body:block)*) => {$(
        mod $name {
            use super::*;

            fn case($desk: &Desk) $body

            #[test]
            fn as_root() {
                case(&Desk::new(true));
            }

            #[test]
            fn as_an_ordinary_user() {
                case(&Desk::new(false));
            }
        }
    )*};
}

mod containers;
mod copies;
mod hard_links;
mod history;
mod kills;
mod rehearsals;
mod reports;
mod together;
mod worktrees;

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::model::{Step, command, say};
use crate::place::{BELAY, Place, Ran};
use crate::serve::client::Client;

const NOBODY: u32 = 65_534;
/// The build folder may be closed to the ordinary user, so the program is run from an open file.
const PRELUDE: &str = "exec 3<&0 </dev/null; BELAY=/proc/self/fd/3; belay() { $BELAY \"$@\"; }";

/// A workspace, and a shell of the user's in it.
struct Desk {
    place: Place,
    is_root: bool,
    started_as_root: bool,
}

impl Desk {
    fn new(is_root: bool) -> Self {
        let place = Place::new(&[], []);
        let started_as_root = fs::metadata(place.path("")).unwrap().uid() == 0;
        if started_as_root && !is_root {
            for folder in [place.folder.path(), &place.path("")] {
                std::os::unix::fs::chown(folder, Some(NOBODY), Some(NOBODY)).unwrap();
            }
        }
        Self { place, is_root, started_as_root }
    }

    fn shell(&self, script: &str) -> Command {
        let mut shell = self.bare_shell(&format!("{PRELUDE}\n{script}"));
        shell.stdin(fs::File::open(BELAY).unwrap());
        shell
    }

    fn bare_shell(&self, script: &str) -> Command {
        let mut shell = match self.is_root && !self.started_as_root {
            true => self.place.program("unshare", &["--map-root-user", "bash", "-ec", script]),
            false => self.place.program("bash", &["-ec", script]),
        };
        if self.started_as_root && !self.is_root {
            shell.uid(NOBODY).gid(NOBODY).env("PATH", "/usr/bin:/bin");
        }
        for who in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{who}_NAME"), "Test").env(format!("GIT_{who}_EMAIL"), "test@example.com");
        }
        shell
    }

    /// `belay serve`, after the words `before`.
    fn serve(&self, before: &str) -> Client {
        // Its input is the client's, so the program is found beside the workspace.
        let program = self.place.folder.path().join("belay");
        if !program.exists() {
            fs::hard_link(BELAY, &program).or_else(|_| fs::copy(BELAY, &program).map(drop)).unwrap();
        }
        Client::of(&self.place, self.bare_shell(&format!("{before} ../belay serve")))
    }

    fn run(&self, script: &str) -> Ran {
        Ran::from(self.shell(script).output().unwrap())
    }

    /// Gives what it printed.
    #[track_caller]
    fn user(&self, script: &str) -> String {
        self.run(script).exits(0).out
    }

    fn turn(&self, flags: &str, steps: impl IntoIterator<Item = Step>) -> Ran {
        self.place.model.script(steps.into_iter().chain([say("Done.")]));
        self.run(&format!("belay run {flags} Go.")).exits(0)
    }

    /// The first turn of a new chat, which runs these commands.
    fn agent(&self, commands: &[&str]) {
        self.turn("--mode full", commands.iter().map(|line| command(line)));
    }

    fn settings(&self, json: &str) {
        self.user(&format!("mkdir -p ../home; echo '{json}' > ../home/settings.json"));
    }

    fn read(&self, path: &str) -> Option<String> {
        self.place.read(path)
    }

    fn has(&self, path: &str) -> bool {
        self.place.path(path).symlink_metadata().is_ok()
    }

    /// All names, modes, link targets and contents.
    fn tree(&self) -> String {
        self.user("find . -printf '%p %m %l\\n' | sort; find . -type f -exec cksum {} + | sort")
    }

    /// The same, without what git keeps for itself.
    fn files(&self) -> String {
        self.tree().lines().filter(|line| !line.contains("./.git")).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    fn undoes_exactly(&self, commands: &[&str]) {
        // A file's birth tells whether a command made it, and that clock is coarse.
        let before = self.user("sleep 0.05") + &self.tree();
        self.agent(commands);
        let after = self.tree();
        assert_ne!(before, after);
        for (step, wanted) in [("undo", &before), ("redo", &after), ("undo", &before)] {
            self.user(&format!("belay {step}"));
            assert_eq!(self.tree(), *wanted, "{step} of {commands:?}");
        }
    }
}

#[track_caller]
fn says(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
