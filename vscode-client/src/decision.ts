// Shows a model's edit as a diff beside its checks, and waits for Accept or Reject.
import * as vscode from "vscode";
import { allTabs, fileEdits, preview, tabsOf } from "./edits";
import { DECISION, forget, page, report, showBeside } from "./pages";
import type { Outcome } from "./protocol";

const TITLE = "Surehand's edit";

let settle: ((accepted: boolean) => void) | undefined;
let queue: Promise<unknown> = Promise.resolve();

export function registerDecisions(): vscode.Disposable[] {
  const top = new vscode.Range(0, 0, 0, 0);
  const lenses = [
    new vscode.CodeLens(top, { title: "$(check) Accept", command: "surehand.accept" }),
    new vscode.CodeLens(top, { title: "$(discard) Reject", command: "surehand.reject" }),
  ];
  return [
    vscode.commands.registerCommand("surehand.accept", () => settle?.(true)),
    vscode.commands.registerCommand("surehand.reject", () => settle?.(false)),
    vscode.languages.registerCodeLensProvider(
      { scheme: DECISION },
      { provideCodeLenses: () => lenses },
    ),
  ];
}

/** One decision at a time, so that Accept can only mean the edit on show. */
export function decide(outcome: Outcome): Promise<boolean> {
  const decision = queue.then(() => ask(outcome));
  queue = decision.catch(() => undefined);
  return decision;
}

async function ask(outcome: Outcome): Promise<boolean> {
  const sides = await Promise.all(
    fileEdits(outcome.edit ?? {}).map(async (file) => {
      const name = vscode.workspace.asRelativePath(file.uri).replace(/^\/+/, "");
      return (await preview(file)).map((text) => page(name, text));
    }),
  );
  const checks = page("Accept this edit?", report(outcome), DECISION);
  const answer = new Promise<boolean>((resolve) => {
    settle = resolve;
  });
  await deciding(true);
  const changes = sides.map(([before, after]) => [after, before, after]);
  await vscode.commands.executeCommand("vscode.changes", TITLE, changes);
  await showBeside(checks, false);
  const closing = vscode.window.tabGroups.onDidChangeTabs(() => {
    if (!tabsOf(checks).length) settle?.(false);
  });
  const accepted = await answer;
  closing.dispose();
  await deciding(false);
  const diffs = allTabs().filter((tab) => tab.label.startsWith(TITLE));
  await vscode.window.tabGroups.close([...tabsOf(checks), ...diffs]);
  [checks, ...sides.flat()].forEach(forget);
  return accepted;
}

function deciding(now: boolean): Thenable<unknown> {
  return vscode.commands.executeCommand("setContext", "surehand.deciding", now);
}
