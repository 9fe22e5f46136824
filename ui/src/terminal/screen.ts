import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import { api, asFailure, holdFolder } from "../api";
import { report } from "../kit/toast";
import { look } from "./look";

const SCROLLBACK_LINES = 10_000;
const HYPERLINK = 8;
/** A program that reads its size late would otherwise see no change. */
const NUDGE_MS = 100;

/** One shell's screen. It outlives the components that show it. */
export class Screen {
  readonly xterm = new Terminal({ ...look(), scrollback: SCROLLBACK_LINES });
  private readonly id: string;
  /** Keys may wait for a host while the user turns to another folder. */
  private readonly inOwnFolder = holdFolder();
  private readonly onExit: (code: number) => void;
  private readonly element = document.createElement("div");
  private readonly fitter = new FitAddon();
  /** Where the next read starts. */
  private next = 0;
  /** Output before this is old. Answers to the queries in it would be typed into the shell. */
  private replayEnd = 0;
  private reading: AbortController | null = null;
  private readonly unsent: string[] = [];
  private lastRequest: Promise<unknown> = Promise.resolve();

  constructor(id: string, onExit: (code: number) => void) {
    this.id = id;
    this.onExit = onExit;
    this.xterm.loadAddon(this.fitter);
    this.xterm.attachCustomKeyEventHandler((event) => this.isForShell(event));
    // A link's text can hide its address, so it stays plain text.
    this.xterm.parser.registerOscHandler(HYPERLINK, () => true);
    this.xterm.onData((data) => this.write(data));
    this.xterm.onResize(({ cols, rows }) => this.resize(cols, rows));
  }

  showIn(parent: HTMLElement) {
    parent.append(this.element);
    if (!this.xterm.element) this.xterm.open(this.element);
    this.fit();
  }

  fit() {
    this.fitter.fit();
  }

  /** `written` is how much the shell had put out while nobody read it. */
  attach(written: number) {
    if (this.reading) return;
    const reading = new AbortController();
    this.reading = reading;
    this.replayEnd = written > this.next ? written : 0;
    const ended = this.read(reading.signal).catch(unlessAway).catch(unlessClosed);
    report(ended.finally(() => this.reading === reading && this.detach()));
  }

  detach() {
    this.reading?.abort();
    this.reading = null;
  }

  dispose() {
    this.detach();
    this.xterm.dispose();
    this.element.remove();
  }

  private async read(stopped: AbortSignal) {
    while (!stopped.aborted) {
      const { data, next, exitCode } = await api.terminalRead({ id: this.id, from: this.next });
      if (stopped.aborted) return;
      this.next = next;
      await new Promise<void>((drawn) => this.xterm.write(decode(data), drawn));
      if (stopped.aborted) return;
      if (exitCode !== null) return this.onExit(exitCode);
      if (this.replayEnd > 0 && next >= this.replayEnd) this.endReplay();
    }
  }

  /** Full-screen programs redraw when their size changes. */
  private endReplay() {
    this.replayEnd = 0;
    this.resize(this.xterm.cols, this.xterm.rows + 1);
    setTimeout(() => this.resize(this.xterm.cols, this.xterm.rows), NUDGE_MS);
  }

  /** Keys that come while a request is under way go together in the next. */
  private write(keys: string) {
    if (this.replayEnd > 0) return;
    this.unsent.push(keys);
    if (this.unsent.length > 1) return;
    this.request(async () => {
      const data = this.unsent.splice(0).join("");
      try {
        await api.terminalWrite({ id: this.id, data });
      } catch (thrown) {
        // Without its start, the rest of a line could mean something else.
        this.unsent.length = 0;
        throw thrown;
      }
    });
  }

  private resize(columns: number, rows: number) {
    this.request(() => api.terminalResize({ id: this.id, columns, rows }));
  }

  /** Requests can overtake each other, so each waits for the one before. */
  private request(send: () => Promise<unknown>) {
    const sent = this.lastRequest.then(() => this.inOwnFolder(send)).catch(unlessClosed);
    this.lastRequest = sent.catch(() => {});
    report(sent);
  }

  private isForShell(event: KeyboardEvent): boolean {
    if (!event.ctrlKey || event.altKey) return true;
    if (event.key === "`") return false;
    const letter = event.shiftKey ? event.key.toUpperCase() : null;
    if (letter === "C" && event.type === "keydown") {
      event.preventDefault();
      if (this.xterm.hasSelection()) report(navigator.clipboard.writeText(this.xterm.getSelection()));
    }
    // The web view pastes by itself on Ctrl Shift V.
    return letter !== "C" && letter !== "V";
  }
}

function unlessClosed(thrown: unknown) {
  if (asFailure(thrown).code !== "not_found") throw thrown;
}

/** The connection's banner tells of that, and reading goes on when the host is back. */
function unlessAway(thrown: unknown) {
  if (asFailure(thrown).code !== "host_away") throw thrown;
}

function decode(base64: string): Uint8Array {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}
