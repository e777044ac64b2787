// What the server adds to plain LSP.
import type { Range, WorkspaceEdit } from "vscode-languageclient/node";

export interface Finding {
  path: string;
  line: number;
  column: number;
  end_line: number;
  end_column: number;
  severity: "error" | "warning" | "note";
  code: string;
  message: string;
  source_line: string;
}

export interface Outcome {
  job: string;
  status: "changed" | "proposed" | "answered" | "question" | "refused" | "failed";
  summary: string;
  files: string[];
  proposal: string | null;
  findings: Finding[];
  choices: string[];
  answers: { reason: string; arguments: Arguments }[];
  checks: { name: string; passed: boolean; detail: string }[];
  model_calls: number;
  root: string;
  edit?: WorkspaceEdit;
}

export interface Arguments {
  uri?: string;
  range?: Range;
  [key: string]: unknown;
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

const COMMANDS: Record<string, string> = {
  add: "addFeature",
  "write-tests": "writeTests",
  unclear: "do",
};

/** The command that runs an outcome's job again. */
export function commandOf(job: string): string {
  return `surehand.${COMMANDS[job] ?? job}`;
}
