import type { ITerminalOptions, ITheme } from "@xterm/xterm";

const FONT_PX = 12;

export function look(): ITerminalOptions {
  return {
    fontFamily: variable("--mono"),
    fontSize: FONT_PX,
    lineHeight: 1.15,
    // Programs choose their colours without knowing the background.
    minimumContrastRatio: 4.5,
    theme: colours(),
  };
}

/** The size of a cell is measured once, so the font must be there before. */
export function loadFont(): Promise<unknown> {
  return document.fonts.load(`${FONT_PX}px ${variable("--mono")}`);
}

export function colours(): ITheme {
  const red = variable("--red");
  const green = variable("--green");
  const yellow = variable("--yellow");
  const blue = variable("--blue");
  const magenta = variable("--purple");
  const cyan = variable("--accent");
  return {
    background: variable("--bg"),
    foreground: variable("--ink"),
    cursor: variable("--ink"),
    cursorAccent: variable("--bg"),
    selectionBackground: `${cyan}55`,
    red,
    green,
    yellow,
    blue,
    magenta,
    cyan,
    brightBlack: variable("--dim"),
    brightRed: red,
    brightGreen: green,
    brightYellow: yellow,
    brightBlue: blue,
    brightMagenta: magenta,
    brightCyan: cyan,
  };
}

function variable(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(name).trim();
}
