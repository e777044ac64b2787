// A job's findings in the Problems panel, except those that the server underlines anyway.
import * as vscode from "vscode";
import type { Finding, Outcome } from "./protocol";

const SEVERITIES = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  note: vscode.DiagnosticSeverity.Information,
};

export class Problems {
  private readonly collection = vscode.languages.createDiagnosticCollection("surehand findings");
  private readonly found = new Map<string, vscode.Diagnostic[]>();
  private readonly live = new Map<string, vscode.Diagnostic[]>();
  // Once a file changes, the places of its findings are no longer true.
  private readonly listener = vscode.workspace.onDidChangeTextDocument((change) => {
    const uri = change.document.uri.toString();
    if (change.contentChanges.length && this.found.delete(uri)) this.refresh(uri);
  });

  show(outcome: Outcome): void {
    this.found.clear();
    this.collection.clear();
    for (const finding of outcome.findings) {
      const uri = vscode.Uri.joinPath(vscode.Uri.parse(outcome.root), finding.path).toString();
      this.found.set(uri, [...(this.found.get(uri) ?? []), diagnostic(finding, outcome.job)]);
    }
    for (const uri of this.found.keys()) this.refresh(uri);
  }

  underlined(uri: vscode.Uri, diagnostics: vscode.Diagnostic[]): void {
    this.live.set(uri.toString(), diagnostics);
    this.refresh(uri.toString());
  }

  dispose(): void {
    this.collection.dispose();
    this.listener.dispose();
  }

  private refresh(uri: string): void {
    const isLive = (found: vscode.Diagnostic) =>
      this.live
        .get(uri)
        ?.some((live) => live.range.start.isEqual(found.range.start) && live.code === found.code);
    const rest = this.found.get(uri)?.filter((found) => !isLive(found));
    this.collection.set(vscode.Uri.parse(uri), rest);
  }
}

function diagnostic(finding: Finding, job: string): vscode.Diagnostic {
  // A finding counts characters, and VS Code counts UTF-16 units.
  const characters = [...finding.source_line];
  const position = (line: number, column: number) => {
    const before = line === finding.line ? characters.slice(0, column - 1) : [];
    return new vscode.Position(line - 1, column - 1 + before.join("").length - before.length);
  };
  const range = new vscode.Range(
    position(finding.line, finding.column),
    position(finding.end_line, finding.end_column),
  );
  const made = new vscode.Diagnostic(range, finding.message, SEVERITIES[finding.severity]);
  return Object.assign(made, { code: finding.code, source: `surehand ${job}` });
}
