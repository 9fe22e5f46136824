// Packs the release programs, which must be built already.

import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { run } from "./run.js";

export const RELEASE = resolve(process.env.CARGO_TARGET_DIR ?? "target", "release");
export const STATIC = join(RELEASE, "belay-static");
const BUNDLE = join(RELEASE, "bundle");
const PROGRAMS = ["belay", "belay-desktop"];
const DESKTOP_ENTRIES = ["belay-desktop.desktop", "zz-belay-folder.desktop"];
const TAURI_CLI = "@tauri-apps/cli@2";

const output = (program, args, cwd) => execFileSync(program, args, { cwd, encoding: "utf8" }).trim();
const install = (mode, from, to) => execFileSync("install", ["-D", `--mode=${mode}`, from, to]);

/** Puts what both Linux packages hold under `root`. */
function layOut(root) {
  const put = (mode, from, to) => install(mode, from, join(root, "usr", to));
  process.umask(0o022);
  for (const program of PROGRAMS) put(755, join(RELEASE, program), `bin/${program}`);
  for (const entry of DESKTOP_ENTRIES) put(644, `packaging/${entry}`, `share/applications/${entry}`);
  put(644, "src-tauri/icons/icon.png", "share/icons/hicolor/512x512/apps/belay.png");
  put(644, "src-tauri/icons/icon.svg", "share/icons/hicolor/scalable/apps/belay.svg");
  put(644, "LICENSE", "share/doc/belay/copyright");
  put(644, "src-tauri/crates/llm/catalogue/NOTICE", "share/doc/belay/NOTICE");
  if (existsSync(STATIC)) {
    put(755, STATIC, "lib/belay/belay-static");
    put(644, "packaging/NOTICE-static", "share/doc/belay/NOTICE-static");
  }
}

/** Whoever publishes a package names themselves in Debian's usual variables. */
function maintainer() {
  const name = process.env.DEBFULLNAME || "The Belay authors";
  return process.env.DEBEMAIL ? `${name} <${process.env.DEBEMAIL}>` : name;
}

export function makeDeb() {
  if (!existsSync("/etc/debian_version")) return console.log("No .deb was made: that needs Debian or Ubuntu.");
  const { version, description } = JSON.parse(readFileSync("package.json", "utf8"));
  const stage = join(RELEASE, "deb-stage");
  const root = join(stage, "debian/belay");
  rmSync(stage, { recursive: true, force: true });
  layOut(root);
  install(644, "packaging/apparmor", join(root, "usr/share/belay/apparmor"));
  for (const script of ["postinst", "prerm"]) install(755, `packaging/${script}`, join(root, "DEBIAN", script));

  // dpkg-shlibdeps works only in what looks like a source package.
  writeFileSync(join(stage, "debian/control"), "");
  const libraries = output("dpkg-shlibdeps", ["-O", ...PROGRAMS.map((name) => join(root, "usr/bin", name))], stage);
  const architecture = output("dpkg", ["--print-architecture"]);
  writeFileSync(
    join(root, "DEBIAN/control"),
    `Package: belay
Version: ${version}
Architecture: ${architecture}
Maintainer: ${maintainer()}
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

/** It asks for libraries by their file names, which all distributions share. */
export function makeRpm() {
  if (spawnSync("rpmbuild", ["--version"]).error) return console.log("No .rpm was made: that needs rpmbuild.");
  const { version, description } = JSON.parse(readFileSync("package.json", "utf8"));
  const stage = join(RELEASE, "rpm-stage");
  const root = join(stage, "root");
  rmSync(stage, { recursive: true, force: true });
  layOut(root);
  const macros = {
    _topdir: stage,
    _rpmdir: join(BUNDLE, "rpm"),
    _build_name_fmt: "%%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm",
    _buildhost: "localhost",
    belay_root: root,
    belay_version: version.replace("-", "~"),
    belay_summary: description,
    ...(existsSync(STATIC) ? { belay_has_static: 1 } : {}),
  };
  const definitions = Object.entries(macros).map(([name, value]) => `--define=${name} ${value}`);
  run("rpmbuild", "-bb", "--quiet", ...definitions, "packaging/belay.spec");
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
