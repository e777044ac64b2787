// Jobs' findings in the Problems panel, except those that the server underlines anyway.
import * as vscode from "vscode";
import { asRange } from "./edits";
import type { Findings } from "./protocol";

const SEVERITIES = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  note: vscode.DiagnosticSeverity.Information,
};
const ONCE = "once";

export class Problems {
  private readonly collection = vscode.languages.createDiagnosticCollection("surehand findings");
  /** Each list's diagnostics, by file. */
  private readonly lists = new Map<string, Map<string, vscode.Diagnostic[]>>();
  private readonly live = new Map<string, vscode.Diagnostic[]>();
  private readonly listener = vscode.workspace.onDidChangeTextDocument((change) => {
    if (change.contentChanges.length && change.document.uri.scheme === "file") this.showOnce();
  });

  /** A list that the server keeps true, and sends again whenever it changes. */
  show(listed: Findings): void {
    this.replace(`${listed.job} ${listed.root}`, listed);
  }

  /** The places that another job names. They last until the next job, or the next change. */
  showOnce(listed?: Findings): void {
    this.replace(ONCE, listed);
  }

  /** For when the server stops, since nothing keeps the lists true then. */
  clear(): void {
    this.lists.clear();
    this.collection.clear();
  }

  underlined(uri: vscode.Uri, diagnostics: vscode.Diagnostic[]): void {
    const isMended = diagnostics.length < (this.live.get(uri.toString())?.length ?? 0);
    if (isMended) void tickTheWalkthrough();
    this.live.set(uri.toString(), diagnostics);
    this.refresh(uri.toString());
  }

  dispose(): void {
    this.collection.dispose();
    this.listener.dispose();
  }

  private replace(key: string, listed: Findings | undefined): void {
    const byFile = new Map<string, vscode.Diagnostic[]>();
    for (const [index, finding] of listed?.findings.entries() ?? []) {
      const at = listed?.locations[index];
      if (!at) continue;
      const uri = vscode.Uri.parse(at.uri).toString();
      const { severity, code } = finding;
      const message = `${finding.message} ${finding.fix}`.trim();
      const made = new vscode.Diagnostic(asRange(at.range), message, SEVERITIES[severity]);
      Object.assign(made, { code, source: `surehand ${listed.job}` });
      byFile.set(uri, [...(byFile.get(uri) ?? []), made]);
    }
    const files = new Set([...(this.lists.get(key)?.keys() ?? []), ...byFile.keys()]);
    this.lists.set(key, byFile);
    for (const uri of files) this.refresh(uri);
  }

  private refresh(uri: string): void {
    const identity = ({ range: { start }, code }: vscode.Diagnostic) =>
      `${start.line}:${start.character} ${code}`;
    const found = [...this.lists.values()].flatMap((byFile) => byFile.get(uri) ?? []);
    const distinct = new Map(found.map((each) => [identity(each), each]));
    for (const each of this.live.get(uri) ?? []) distinct.delete(identity(each));
    this.collection.set(vscode.Uri.parse(uri), distinct.size ? [...distinct.values()] : undefined);
  }
}

/** VS Code ticks a step when its key turns true, and never if it was true from the start. */
async function tickTheWalkthrough(): Promise<void> {
  for (const value of [true, false]) {
    await vscode.commands.executeCommand("setContext", "surehand.hasFixed", value);
  }
}
