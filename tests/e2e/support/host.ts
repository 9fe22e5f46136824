/**
 * Another machine: a real sshd and an ordinary user, in namespaces of their own. It has its own /home, /tmp and
 * loopback, so it reaches the test's files and the scripted model only through Belay, and this machine gets no user.
 */

import { spawn, spawnSync } from "node:child_process";
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { makeProject } from "./project";
import { startRelay } from "./relay";
import { PROGRAMS } from "./window";

export const USER = { name: "guest", id: 47_110, home: "/home/guest" };

const SSHD = "/usr/sbin/sshd";
const UNSHARE = ["--mount", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"];

const SSHD_CONFIG = `HostKey /etc/ssh/host_key
AuthorizedKeysFile /etc/ssh/user_key.pub
AuthenticationMethods publickey
AllowUsers ${USER.name}
UsePAM no
DisableForwarding yes
`;

/** It is the first process there, so all others end with it. */
const BOOT = `set -e
cd "$1"
for path in etc/passwd etc/group etc/ssh run home tmp; do mount --no-canonicalize --rbind $path /$path; done
ip link set lo up
echo ready
sleep infinity & wait`;

export function whyNoHost() {
  if (process.getuid() !== 0) return "only root can log in as another user";
  if (!existsSync(SSHD)) return "openssh-server is not installed";
  return spawnSync("unshare", [...UNSHARE, "true"]).status === 0 ? null : "this machine allows no namespaces";
}

/** The desktop's `ssh` knows it as `box`. One that `isNew` has no Belay, an unknown key, and takes a passphrase. */
export async function startHost(desktop, files, { isNew = false, passphrase = "" } = {}) {
  const root = mkdtempSync(join(tmpdir(), "belay-host-"));
  const home = join(root, USER.home);
  const project = makeProject({ home }, files);
  await makeFiles(desktop, root, passphrase);
  if (!isNew) cpSync(join(PROGRAMS, "belay"), join(home, ".local/bin/belay"));
  await desktop.run("chown", "-R", `${USER.id}:${USER.id}`, home);

  const machine = desktop.start("unshare", [...UNSHARE, "sh", "-c", BOOT, "boot", root]);
  onTestFinished(async ({ task }) => {
    const log = join(root, "run/sshd.log");
    if (task.result?.state === "fail" && existsSync(log)) console.error(readFileSync(log, "utf8"));
    await machine.stop();
    await rm(root, { recursive: true, force: true, maxRetries: 20 });
  });
  await machine.firstLine();

  const spaces = `/proc/${machine.child.pid}/ns`;
  const enter = [`--mount=${spaces}/mnt`, `--net=${spaces}/net`, `--pid=${spaces}/pid_for_children`];
  const asUser = [...enter, `--setuid=${USER.id}`, `--setgid=${USER.id}`];
  const serve = () =>
    spawn("nsenter", [...enter, SSHD, "-i", "-E", "/run/sshd.log"], { stdio: ["pipe", "pipe", "ignore"] });
  const relay = await startRelay(serve);
  configureSsh(desktop, root, relay.port, isNew);

  const folder = project.root.slice(root.length);
  return {
    root,
    home,
    project,
    relay,
    /** The project's path there. */
    folder,
    address: `ssh://box${folder}`,
    /** Runs a program there without ssh, as `docker exec` would. */
    prefix: ["nsenter", ...asUser, "env", "-i", `HOME=${USER.home}`, "PATH=/usr/bin:/bin"],
    listeningPorts: () => desktop.run("nsenter", ...enter, "ss", "--no-header", "--listening", "--tcp", "--udp"),

    /** As a crash would. */
    async killBelay() {
      const pidFiles = readdirSync(home, { recursive: true }).filter((path) => /\/remote\/[^/]*\.pid$/.test(path));
      if (pidFiles.length !== 1) throw new Error(`One Belay should run there, but the ids are in: ${pidFiles}`);
      await desktop.run("nsenter", ...asUser, "kill", "-KILL", readFileSync(join(home, pidFiles[0]), "utf8").trim());
    },
  };
}

async function makeFiles(desktop, root, passphrase) {
  const added = {
    passwd: `${USER.name}:*:${USER.id}:${USER.id}::${USER.home}:/bin/bash`,
    group: `${USER.name}:x:${USER.id}:`,
  };
  for (const [name, line] of Object.entries(added)) {
    write(join(root, "etc", name), `${line}\n${readFileSync(`/etc/${name}`, "utf8")}`);
  }
  write(join(root, "etc/ssh/sshd_config"), SSHD_CONFIG);
  for (const [name, phrase] of Object.entries({ host_key: "", user_key: passphrase })) {
    await desktop.run("ssh-keygen", "-q", "-t", "ed25519", "-N", phrase, "-f", join(root, "etc/ssh", name));
  }
  for (const folder of ["run/sshd", "tmp"]) mkdirSync(join(root, folder), { recursive: true });
  chmodSync(join(root, "tmp"), 0o1777);
}

/** `ssh` looks for its files in the account's home and not in `$HOME`, so a script in front of it names them. */
function configureSsh(desktop, root, port, isNew) {
  const path = (name) => join(desktop.home, ".ssh", name);
  write(path("key"), readFileSync(join(root, "etc/ssh/user_key")), 0o600);
  const hostKey = readFileSync(join(root, "etc/ssh/host_key.pub"), "utf8");
  write(path("known_hosts"), isNew ? "" : `[127.0.0.1]:${port} ${hostKey}`);
  write(
    path("config"),
    `Host box spare
  User ${USER.name}
Host *
  HostName 127.0.0.1
  Port ${port}
  IdentityFile ${path("key")}
  IdentitiesOnly yes
  UserKnownHostsFile ${path("known_hosts")}
  GlobalKnownHostsFile /dev/null
`,
  );
  write(path("bin/ssh"), `#!/bin/sh\nexec /usr/bin/ssh -F '${path("config")}' "$@"\n`, 0o755);
  desktop.env.PATH = `${path("bin")}:${desktop.env.PATH}`;
}

function write(path, content, mode = 0o644) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
}
