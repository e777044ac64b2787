// Read-only documents that live in memory: answers, checks, and the two sides of a diff.
import * as vscode from "vscode";
import type { Outcome } from "./protocol";

export const DECISION = "surehand-decision";
const PAGE = "surehand";

const texts = new Map<string, string>();
let count = 0;

export function registerPages(): vscode.Disposable[] {
  const provider = { provideTextDocumentContent: (uri: vscode.Uri) => texts.get(uri.query) };
  return [PAGE, DECISION].map((scheme) =>
    vscode.workspace.registerTextDocumentContentProvider(scheme, provider),
  );
}

export function page(path: string, text: string, scheme = PAGE): vscode.Uri {
  const query = String(++count);
  texts.set(query, text);
  return vscode.Uri.from({ scheme, path: `/${path}`, query });
}

export function forget(uri: vscode.Uri): void {
  texts.delete(uri.query);
}

export async function showBeside(uri: vscode.Uri, preserveFocus: boolean): Promise<void> {
  const document = await vscode.workspace.openTextDocument(uri);
  await vscode.languages.setTextDocumentLanguage(document, "surehand-report");
  const viewColumn = vscode.ViewColumn.Beside;
  await vscode.window.showTextDocument(document, { viewColumn, preserveFocus });
}

export function showReport(outcome: Outcome): Promise<void> {
  return showBeside(page(`Surehand ${outcome.job}`, report(outcome)), true);
}

export function report(outcome: Outcome): string {
  const choices = outcome.choices.map(
    (label, index) => `${index + 1}. ${label}  ${outcome.answers[index]?.reason ?? ""}`,
  );
  const findings = outcome.findings.map((each) => `${each.path}:${each.line}: ${each.message}`);
  const checks = outcome.checks.map(
    ({ passed, name, detail }) => `${passed ? "✓" : "✗"} ${name}${detail && `: ${detail}`}`,
  );
  const parts = [[outcome.summary], choices, findings, checks].filter((lines) => lines.length);
  return `${parts.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}
