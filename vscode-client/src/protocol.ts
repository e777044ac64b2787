// What the server adds to plain LSP.
import type { Location, Range, WorkspaceEdit } from "vscode-languageclient/node";

export interface Finding {
  path: string;
  line: number;
  severity: "error" | "warning" | "note";
  code: string;
  message: string;
  source_line: string;
  fix: string;
}

/** A job's findings. `locations` has the place of each, in the editor's own units. */
export interface Findings {
  job: string;
  root: string | null;
  findings: Finding[];
  locations: Location[];
}

export interface Outcome extends Findings {
  status: "changed" | "proposed" | "answered" | "question" | "refused" | "failed";
  summary: string;
  proposal: string | null;
  choices: string[];
  answers: { reason: string; arguments: Arguments }[];
  checks: { name: string; passed: boolean; detail: string }[];
  unchecked: { name: string; reason: string }[];
  /** The command that runs the job again. */
  command: string;
  /** Whether the user must see the edit before it is applied. */
  preview: boolean;
  /** The keys that the summary suggests setting. */
  options: string[];
  doubts: Doubts | null;
  edit: WorkspaceEdit | null;
}

export interface Doubts {
  rows: { finding: number; place: string; editable: boolean }[];
  arguments: Arguments & { also?: string[]; skip: string[] };
}

export interface Arguments {
  uri?: string;
  range?: Range;
  [key: string]: unknown;
}

export interface Prepared {
  arguments: Arguments;
  prompt: {
    key: string;
    prompt: string;
    placeholder: string;
    value: string;
    optional: boolean;
  } | null;
}

export interface Status {
  version: string;
  python: string | null;
  host: string;
  model: string | null;
  models: string[];
  ready: boolean;
  problem: string | null;
}
