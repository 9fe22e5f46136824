import { t } from "i18next";
import {
  AppWindow,
  Braces,
  Check,
  FileText,
  FolderOpen,
  FoldVertical,
  Globe,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestion,
  Pencil,
  Plug,
  Search,
  Terminal,
  Wrench,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Display } from "../../api";
import { CodeBlock } from "../../code/CodeBlock";
import { Counts, Diffs } from "../../code/Diff";
import { describeEnding } from "../../commands/ending";
import { Output } from "../../commands/Output";
import { amount, dotted } from "../../kit/format";
import { Spinner } from "../../kit/Spinner";
import { Literal } from "../../kit/Visible";
import type { Call } from "../transcript";
import { CallFailure } from "./CallFailure";
import { argument, describeState, isBusy } from "./calls";
import { Line } from "./Line";
import { Hits, Sights } from "./Outside";

/** `subject` names the argument to show. */
type Look = { icon: LucideIcon; plain: string; done: string; subject: string };

function lookOf(name: string): Look {
  switch (name) {
    case "read_file":
    case "read_many_files":
      return { icon: FileText, plain: t("Read"), done: t("Read"), subject: "path" };
    case "write_file":
      return { icon: Pencil, plain: t("Write"), done: t("Wrote"), subject: "path" };
    case "replace_in_file":
    case "apply_patch":
      return { icon: Pencil, plain: t("Edit"), done: t("Edited"), subject: "path" };
    case "list_files":
      return { icon: FolderOpen, plain: t("List"), done: t("Listed"), subject: "path" };
    case "search_files":
      return { icon: Search, plain: t("Search"), done: t("Searched"), subject: "pattern" };
    case "list_code_definition_names":
      return { icon: Braces, plain: t("Outline"), done: t("Outlined"), subject: "path" };
    case "get_diagnostics":
      return { icon: Braces, plain: t("Look for errors"), done: t("Looked for errors"), subject: "path" };
    case "find_symbol":
      return { icon: Braces, plain: t("Look up"), done: t("Looked up"), subject: "name" };
    case "rename_symbol":
      return { icon: Pencil, plain: t("Rename a symbol"), done: t("Renamed a symbol in"), subject: "name" };
    case "manage_job":
      return { icon: Terminal, plain: t("Job"), done: t("Job"), subject: "action" };
    case "ask_followup_question":
      return { icon: MessageCircleQuestion, plain: t("Question"), done: t("Question"), subject: "" };
    case "update_todos":
      return { icon: ListChecks, plain: t("Checklist"), done: t("Checklist"), subject: "" };
    case "attempt_completion":
      return { icon: Check, plain: t("Result"), done: t("Result"), subject: "" };
    case "save_memory":
      return { icon: Pencil, plain: t("Remember"), done: t("Remembered in"), subject: "" };
    case "condense":
      return { icon: FoldVertical, plain: t("Ask for a summary"), done: t("Asked for a summary"), subject: "focus" };
    case "web_fetch":
      return { icon: Globe, plain: t("Fetch"), done: t("Fetched"), subject: "url" };
    case "web_search":
      return { icon: Globe, plain: t("Search the web"), done: t("Searched the web"), subject: "query" };
    case "browser_action":
      return { icon: AppWindow, plain: t("Browser"), done: t("Browser"), subject: "action" };
    case "access_mcp_resource":
      return { icon: Plug, plain: t("Read"), done: t("Read"), subject: "uri" };
    case "load_tools":
      return { icon: Wrench, plain: t("Load tools"), done: t("Loaded tools"), subject: "" };
    default: {
      const label = name.replace(/^mcp__(.+?)__/, "$1: ");
      return { icon: label === name ? Wrench : Plug, plain: label, done: label, subject: "path" };
    }
  }
}

export function ToolRow({ call }: { call: Call }) {
  const { icon: Icon, plain, done, subject } = lookOf(call.name);
  const display = call.result?.display ?? null;
  const diffs = display?.type === "edited" ? display.diffs : [];
  const target = diffs.map((diff) => diff.path).join(", ") || argument(call, subject);
  const arrived = call.state === "arriving" && t("{{size}} characters", { size: amount(call.draft.length) });
  const note = dotted(arrived, display && summary(display), describeState(call));
  const busy = isBusy(call);
  return (
    <>
      <Line icon={busy ? <Spinner /> : <Icon />} details={details(call, display)}>
        <span className="fixed">{call.state === "success" ? done : plain}</span>
        {target && <Literal className="clip" text={target} />}
        <Counts diffs={diffs} />
        {note && <span className={display?.type === "page" ? "clip" : "fixed"}>· {note}</span>}
      </Line>
      <Sights display={display} />
      <CallFailure failure={call.result?.error} />
    </>
  );
}

function summary(display: Display): string | null {
  const inFiles = (what: string, count: number) =>
    count > 0 ? t("{{what}} in {{count}} files", { what, count }) : what;
  switch (display.type) {
    case "listed":
      return t("{{count}} entries", { count: display.entries });
    case "searched":
      return inFiles(t("{{count}} matches", { count: display.matches }), display.files);
    case "definitions":
      return inFiles(t("{{count}} definitions", { count: display.definitions }), display.files);
    case "command":
      return describeEnding(display.ending);
    case "page":
      return display.title || display.url;
    case "found":
      return t("{{count}} results", { count: display.hits.length });
    case "outside":
    case "read":
    case "edited":
    case "todos":
    case "answered":
    case "completed":
    case "task":
      return null;
  }
}

function details(call: Call, display: Display | null): ReactNode {
  if (display?.type === "edited") return <Diffs diffs={display.diffs} />;
  if (display?.type === "command") return <Output text={`$ ${display.command}\n${display.output}`} />;
  if (display?.type === "found") return <Hits hits={display.hits} />;
  if (display?.type === "outside") {
    return (
      <div className="stack">
        <Arguments value={call.arguments} />
        {display.text && <Output text={display.text} />}
      </div>
    );
  }
  return call.state !== "arriving" && <Arguments value={call.arguments} />;
}

function Arguments({ value }: { value: unknown }) {
  return <CodeBlock code={JSON.stringify(value, null, 2)} language="json" />;
}
