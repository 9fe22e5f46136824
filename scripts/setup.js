// Runs before any npm package is installed, so it imports none.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { run } from "./run.js";

export const FOR_THE_APP = ["build-essential", "pkg-config", "libwebkit2gtk-4.1-dev", "libdbus-1-dev", "bubblewrap"];

export const FOR_THE_PACKAGES = [...FOR_THE_APP, "rpm"];

/** Packages that newer releases, such as Ubuntu 26.04, know by another name. */
const NEWER_NAMES = { "webkit2gtk-driver": "webkitgtk-webdriver" };

export const FOR_THE_TESTS = [
  ...FOR_THE_APP,
  "git",
  "git-lfs",
  "curl",
  "iproute2",
  "strace",
  "procps",
  "vim",
  "python3-pytest",
  "webkit2gtk-driver",
  "xvfb",
  "xdotool",
  "xclip",
  "openbox",
  "dbus",
  "gnome-keyring",
  "libsecret-tools",
  "fonts-noto-cjk",
  "chromium",
  "clangd",
  "openssh-client",
  // Only root can run the tests that need it, and Debian would start it as a service on anyone's machine.
  ...(process.getuid?.() === 0 ? ["openssh-server"] : []),
];

/** Installs those of the Debian `packages` that are missing, and the npm packages. */
export function setUp(packages) {
  if (process.platform === "linux") installSystemPackages(packages);
  installNpmPackages(".");
}

function installSystemPackages(packages) {
  if (!existsSync("/etc/debian_version")) {
    console.log(`This is not Debian or Ubuntu. If a step fails, install what they call: ${packages.join(" ")}`);
    return;
  }
  let missing = packages.filter((name) => ![name, NEWER_NAMES[name]].filter(Boolean).some(isInstalled));
  if (missing.includes("chromium") && isUbuntu()) {
    missing = missing.filter((name) => name !== "chromium");
    if (!["google-chrome-stable", "microsoft-edge-stable"].some(isInstalled)) {
      console.log("The browser's tests need Chrome or Edge here: Ubuntu's Chromium is a snap, with a /tmp of its own.");
    }
  }
  if (missing.length === 0) return;
  console.log(`These system packages are missing, and will be installed: ${missing.join(" ")}`);
  const asRoot = process.getuid() === 0 ? [] : ["sudo"];
  const apt = [...asRoot, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "DPkg::Lock::Timeout=300"];
  // One unreachable source fails the update, though the others may well have the packages.
  spawnSync(apt[0], [...apt.slice(1), "update"], { stdio: "inherit" });
  run(...apt, "install", "--yes", "--no-install-recommends", ...missing.map(nameHere));
}

function nameHere(name) {
  const newer = NEWER_NAMES[name];
  return newer && spawnSync("apt-cache", ["show", newer], { encoding: "utf8" }).stdout ? newer : name;
}

function isUbuntu() {
  return /^ID="?ubuntu"?$/m.test(readFileSync("/etc/os-release", "utf8"));
}

function isInstalled(name) {
  return spawnSync("dpkg-query", ["--status", name], { encoding: "utf8" }).stdout.includes(" ok installed\n");
}

export function installNpmPackages(folder) {
  const stamp = `${folder}/node_modules/.installed-lockfile`;
  const wanted = createHash("sha256")
    .update(readFileSync(`${folder}/package-lock.json`))
    .digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  run("npm", "ci", "--prefix", folder, "--include=dev", "--ignore-scripts");
  writeFileSync(stamp, wanted);
}
