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

export function isPage({ input }: vscode.Tab): boolean {
  return input instanceof vscode.TabInputText && [PAGE, DECISION].includes(input.uri.scheme);
}

/** All pages share one column, so that answers do not crowd the code out. */
export async function showBeside(
  uri: vscode.Uri,
  options: vscode.TextDocumentShowOptions,
): Promise<void> {
  const document = await vscode.workspace.openTextDocument(uri);
  await vscode.languages.setTextDocumentLanguage(document, "surehand-report");
  const { all, activeTabGroup } = vscode.window.tabGroups;
  const others = all.filter((group) => group !== activeTabGroup);
  const isReading = activeTabGroup.activeTab && isPage(activeTabGroup.activeTab);
  const group = isReading
    ? activeTabGroup
    : (others.find((each) => each.tabs.some(isPage)) ?? others.at(-1));
  const viewColumn = group?.viewColumn ?? vscode.ViewColumn.Beside;
  await vscode.window.showTextDocument(document, { viewColumn, ...options });
}

export function showReport(outcome: Outcome): Promise<void> {
  const folder = folderOf(outcome);
  const title = `Surehand ${outcome.job}${folder ? ` in ${folder}` : ""}`;
  return showBeside(page(title, report(outcome)), { preserveFocus: true });
}

export function folderOf({ root }: Outcome): string | undefined {
  return root ? vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(root))?.name : undefined;
}

export function report(outcome: Outcome): string {
  const choices = outcome.choices.map(
    (label, index) => `${index + 1}. ${label}  ${outcome.answers[index]?.reason ?? ""}`,
  );
  const findings = outcome.findings.map((each) => `${each.path}:${each.line}: ${each.message}`);
  const checks = outcome.checks.map(
    ({ passed, name, detail }) => `${passed ? "✓" : "✗"} ${name}${detail && `: ${detail}`}`,
  );
  const unchecked = outcome.unchecked.map(
    ({ name, reason }) => `? Not checked: ${name}: ${reason}`,
  );
  const parts = [[outcome.summary], choices, findings, [...unchecked, ...checks]];
  return `${parts
    .filter((lines) => lines.length)
    .map((lines) => lines.join("\n"))
    .join("\n\n")}\n`;
}
