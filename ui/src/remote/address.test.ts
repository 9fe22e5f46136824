import { expect, test } from "vitest";
import { hostOf, placeOf, toAddress } from "./address";
import { addressOf, foldersFor } from "./FolderBrowser";
import { offersFor } from "./HostChooser";

test.each([
  ["ssh://me@box:2222/srv/a#b", "ssh://me@box:2222"],
  ["ssh://[::1]:22/", "ssh://[::1]:22"],
  ["via://wsl#0199", "via://wsl"],
  ["/home/me/ssh://box", null],
  ["C:\\code", null],
  [null, null],
])("the host of %j is %j", (name, host) => {
  expect(hostOf(name)).toBe(host);
});

test.each([
  [" box ", "ssh://box"],
  ["ssh me@box:2222", "ssh://me@box:2222"],
  ["box:2222/srv", "ssh://box:2222/srv"],
  ["box:/srv/a:/b", "ssh://box/srv/a:/b"],
  ["box:~/code", "ssh://box/~/code"],
  ["via://wsl/srv", "via://wsl/srv"],
])("%j is typed for %j", (typed, address) => {
  expect(toAddress(typed)).toBe(address);
});

test("only a folder of this machine is shortened by its home", () => {
  expect(["/home/me/a", "ssh://box/home/me/a"].map((path) => placeOf(path, "/home/me"))).toEqual(["~/a", "/home/me/a"]);
});

test.each([
  ["/", "ssh://box/"],
  ["/srv/app/", "ssh://box/srv/app"],
  ["", "ssh://box/~"],
  ["~/code", "ssh://box/~/code"],
  ["code", "ssh://box/~/code"],
])("the path %j is the folder %j", (typed, address) => {
  expect(addressOf("ssh://box", typed)).toBe(address);
});

test.each([
  ["", ["ssh://box-2", "ssh://box", "via://wsl"]],
  ["box", ["ssh://box", "ssh://box-2"]],
  ["wsl", ["via://wsl"]],
  ["bo", ["ssh://box-2", "ssh://box", "ssh://bo"]],
])("for %j the hosts %j are offered", (typed, offers) => {
  expect(offersFor(typed, ["ssh://box-2", "ssh://box", "via://wsl", "ssh://box"])).toEqual(offers);
});

test.each([
  ["", ["Decoder", "code"]],
  ["CO", ["code", "Decoder"]],
  [".c", [".config"]],
])("for %j the folders %j are listed", (begun, names) => {
  const address = (name) => `ssh://box/home/${name}`;
  expect(foldersFor(begun, [".config", "Decoder", "code"].map(address))).toEqual(names.map(address));
});
