/** Comments and corrections. The list holds where each is, and its words are a draft of their own. */

import { t } from "i18next";
import type { ReviewFile } from "../api";
import { type DraftKey, readDraft, setDraft } from "../kit/drafts";
import { type Anchor, findLine } from "./anchors";
import { type Line, linesOf, placeOf } from "./lines";
import { changeList, reviewKey, useList } from "./saved";
import { tellAgent } from "./tell";

export type Remark = Anchor & { id: string; kind: "comment" | "correction"; quote: string };

/** Its field takes the focus once, and not each time that it scrolls into view. */
let justAdded: string | null = null;

export function useRemarks(): Remark[] {
  return useList<Remark>("remarks");
}

export function wordsKey({ id }: Remark): DraftKey {
  return reviewKey(`remark:${id}`);
}

export function remarkOnLine(kind: Remark["kind"], { path, version }: ReviewFile, line: Line) {
  addRemark(kind, { path, version, ...placeOf(line), quote: line.text });
}

export function addRemark(kind: Remark["kind"], anchor: Anchor & { quote: string }, words = "") {
  const [random] = crypto.getRandomValues(new Uint32Array(1));
  const remark = { ...anchor, kind, id: `${Date.now()}-${random}` };
  justAdded = remark.id;
  setDraft(wordsKey(remark), words);
  const isUnused = (other: Remark) => readDraft(wordsKey(other)) === "";
  changeList<Remark>(reviewKey("remarks"), (all) => [...all.filter((other) => !isUnused(other)), remark]);
}

export function removeRemark(remark: Remark) {
  changeList<Remark>(reviewKey("remarks"), (all) => all.filter(({ id }) => id !== remark.id));
  setDraft(wordsKey(remark), "");
}

export function focusIfNew({ id }: Remark, field: HTMLElement | null) {
  if (!field || id !== justAdded) return;
  justAdded = null;
  // The list hides a row until it has measured it, and what is hidden takes no focus.
  const focus = () => {
    if (getComputedStyle(field).visibility !== "hidden") field.focus();
    else if (field.isConnected) requestAnimationFrame(focus);
  };
  focus();
}

/** A comment goes only once the message is stored, and stays if it was changed meanwhile. */
export function sendComments(comments: Remark[], files: ReviewFile[]): Promise<void> {
  const written = comments.map((comment) => ({ comment, words: readDraft(wordsKey(comment)) }));
  const paragraphs = written.map(({ comment, words }) => {
    const quote = comment.quote.trim() && `> ${comment.quote.trim()}`;
    return [describePlace(followed(comment, files)), quote, words.trim()].filter(Boolean).join("\n");
  });
  return tellAgent([t("My comments from the review:"), ...paragraphs].join("\n\n"), () => {
    for (const { comment, words } of written) {
      if (readDraft(wordsKey(comment)) === words) removeRemark(comment);
    }
  });
}

export function describePlace({ path, side, line }: Anchor): string {
  return side === "old" ? t("{{path}}, removed line {{number}}", { path, number: line }) : `${path}:${line}`;
}

function followed(anchor: Anchor, files: ReviewFile[]): Anchor {
  const file = files.findLast(({ path }) => path === anchor.path);
  const line = file && findLine(anchor, file.review.diff.hunks.flatMap(linesOf), file.version);
  return { ...anchor, line: line?.[anchor.side] ?? anchor.line };
}
