// Packs the two release programs, which must be built already.

import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { run } from "./run.js";

export const RELEASE = resolve(process.env.CARGO_TARGET_DIR ?? "target", "release");
const BUNDLE = join(RELEASE, "bundle");
const PROGRAMS = ["belay", "belay-desktop"];
const TAURI_CLI = "@tauri-apps/cli@2";

const output = (program, args, cwd) => execFileSync(program, args, { cwd, encoding: "utf8" }).trim();

export function makeDeb() {
  if (!existsSync("/etc/debian_version")) return console.log("No .deb was made: that needs Debian or Ubuntu.");
  const { version, description } = JSON.parse(readFileSync("package.json", "utf8"));
  const stage = join(RELEASE, "deb-stage");
  const root = join(stage, "debian/belay");
  const install = (mode, from, to) => execFileSync("install", ["-D", `--mode=${mode}`, from, join(root, to)]);
  process.umask(0o022);
  rmSync(stage, { recursive: true, force: true });
  for (const program of PROGRAMS) install(755, join(RELEASE, program), `usr/bin/${program}`);
  install(644, "packaging/belay-desktop.desktop", "usr/share/applications/belay-desktop.desktop");
  install(644, "src-tauri/icons/icon.png", "usr/share/icons/hicolor/512x512/apps/belay.png");
  install(644, "src-tauri/icons/icon.svg", "usr/share/icons/hicolor/scalable/apps/belay.svg");
  install(644, "packaging/apparmor", "usr/share/belay/apparmor");
  for (const script of ["postinst", "prerm"]) install(755, `packaging/${script}`, `DEBIAN/${script}`);
  install(644, "LICENSE", "usr/share/doc/belay/copyright");
  install(644, "src-tauri/crates/llm/catalogue/NOTICE", "usr/share/doc/belay/NOTICE");

  // dpkg-shlibdeps works only in what looks like a source package.
  writeFileSync(join(stage, "debian/control"), "");
  const libraries = output("dpkg-shlibdeps", ["-O", ...PROGRAMS.map((name) => join(root, "usr/bin", name))], stage);
  const architecture = output("dpkg", ["--print-architecture"]);
  writeFileSync(
    join(root, "DEBIAN/control"),
    `Package: belay
Version: ${version}
Architecture: ${architecture}
Maintainer: The Belay authors
Installed-Size: ${Number.parseInt(output("du", ["-sk", "--apparent-size", root]), 10)}
Depends: ${libraries.replace("shlibs:Depends=", "")}, bubblewrap, ca-certificates
Recommends: gnome-keyring | keepassxc | kwallet6, xdg-utils, openssh-client
Section: devel
Priority: optional
Description: ${description}
 A model reads, edits and runs commands in a folder that you pick. You approve
 what matters, and can undo what it did. Has the window and the command line.
`,
  );
  mkdirSync(join(BUNDLE, "deb"), { recursive: true });
  run("dpkg-deb", "--root-owner-group", "--build", root, join(BUNDLE, `deb/belay_${version}_${architecture}.deb`));
  rmSync(stage, { recursive: true });
}

/** `kind` is a bundle of Tauri's, such as `dmg`. The command line goes in beside the window's program. */
export function makeWithTauri(kind) {
  const suffix = process.platform === "win32" ? ".exe" : "";
  // Tauri looks for a second program under a name that ends in the platform's.
  const host = output("rustc", ["--print", "host-tuple"]);
  copyFileSync(join(RELEASE, `belay${suffix}`), join(RELEASE, `belay-${host}${suffix}`));
  const config = join(RELEASE, "bundle.json");
  writeFileSync(config, JSON.stringify({ bundle: { active: true, externalBin: [join(RELEASE, "belay")] } }));
  const argument = process.platform === "win32" ? `"${config}"` : config;
  run("npx", "--yes", TAURI_CLI, "bundle", "--bundles", kind, "--config", argument);
}
