// Loaded before an HTTP server. Keeps it on a free loopback port, prints that, and ends it when the test's pipe closes.
import { Server } from "node:net";

const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => process.stdout.write(`http://127.0.0.1:${this.address().port}\n`));
};
console.log = () => {};
process.stdin.on("end", () => process.exit()).resume();
