/** The network between the window and a host: a port on loopback whose connections can be slowed, held up and cut. */

import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished, vi } from "vitest";
import { PATIENCE } from "./desktop";

/** So long without a byte means that each side has said all that it can before it hears the other. */
const QUIET_MS = 2_000;

/** `serve` starts the process that speaks for the host on one connection. */
export async function startRelay(serve) {
  const ends = new Set();
  /** What is held up in each direction, or null while it flows. */
  const held = { toHost: null, toWindow: null };
  let [isDown, delayMs, lastByteAt] = [false, 0, 0];

  function forward(from, to, direction) {
    let last = Promise.resolve();
    const deliver = (chunk) => {
      const delayed = sleep(delayMs / 2);
      last = last.then(() => delayed).then(() => (chunk === null ? to.end() : to.write(chunk)));
    };
    const pass = (chunk) => {
      lastByteAt = Date.now();
      if (held[direction]) held[direction].push(() => deliver(chunk));
      else deliver(chunk);
    };
    from.on("data", pass).on("end", () => pass(null));
  }

  const server = createServer({ noDelay: true }, (socket) => {
    if (isDown) return socket.destroy();
    const { stdin, stdout } = serve();
    for (const end of [socket, stdin, stdout]) {
      ends.add(end);
      // Writing to a side that has gone is what a cut is.
      end.on("error", () => {}).on("close", () => ends.delete(end));
    }
    socket.on("error", () => stdin.destroy());
    forward(socket, stdin, "toHost");
    forward(stdout, socket, "toWindow");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const isQuiet = () => Date.now() - lastByteAt > QUIET_MS;
  const passHeld = (direction) => {
    for (const deliver of held[direction]?.splice(0) ?? []) deliver();
  };

  const relay = {
    port: server.address().port,
    /** For the way there and back. */
    delay(ms) {
      delayMs = ms;
    },
    hold(direction) {
      held[direction] = [];
    },
    /** Waits until something is held up, and no more comes. */
    holdsAll: (direction) => vi.waitUntil(() => held[direction].length > 0 && isQuiet(), PATIENCE),
    release(direction) {
      passHeld(direction);
      held[direction] = null;
    },

    /** What is held up is lost, and no connection is taken until `mend`. */
    cut() {
      isDown = true;
      Object.assign(held, { toHost: null, toWindow: null });
      for (const end of ends) end.destroy();
    },
    mend() {
      isDown = false;
    },

    /**
     * How often the window must hear from the host between `act` and `isDone`. The host's answers are let through in
     * rounds, so a slow machine changes only how long this takes.
     */
    async countRoundTrips(act, isDone) {
      await vi.waitUntil(isQuiet, PATIENCE);
      relay.hold("toWindow");
      await act();
      let rounds = 0;
      for (;;) {
        await sleep(QUIET_MS);
        await vi.waitUntil(isQuiet, PATIENCE);
        if (await isDone()) break;
        await relay.holdsAll("toWindow");
        passHeld("toWindow");
        rounds++;
      }
      relay.release("toWindow");
      return rounds;
    },
  };
  onTestFinished(() => {
    relay.cut();
    server.close();
  });
  return relay;
}
