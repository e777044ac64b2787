// Shows a model's edit as a diff beside its checks, and waits for Accept or Reject.
import * as vscode from "vscode";
import { allTabs, fileEdits, tabsOf } from "./edits";
import { DECISION, forget, isPage, page, report, showBeside } from "./pages";
import type { Outcome } from "./protocol";

const TITLE = "Surehand's edit";

let settle: ((accepted: boolean) => void) | undefined;
let reveal: (() => Promise<void>) | undefined;
let queue: Promise<unknown> = Promise.resolve();

export function registerDecisions(): vscode.Disposable[] {
  const top = new vscode.Range(0, 0, 0, 0);
  const lenses = [
    new vscode.CodeLens(top, { title: "$(check) Accept", command: "surehand.accept" }),
    new vscode.CodeLens(top, { title: "$(discard) Reject", command: "surehand.reject" }),
  ];
  void tidyAfterReload();
  return [
    vscode.commands.registerCommand("surehand.accept", () => settle?.(true)),
    vscode.commands.registerCommand("surehand.reject", () => settle?.(false)),
    vscode.commands.registerCommand("surehand.showEdit", () => reveal?.()),
    vscode.languages.registerCodeLensProvider(
      { scheme: DECISION },
      { provideCodeLenses: () => lenses },
    ),
  ];
}

/** One decision at a time, so that Accept can only mean the edit on show. */
export function decide(outcome: Outcome): Promise<boolean> {
  const decision = queue.then(() => withDiff(outcome, () => ask(outcome)));
  queue = decision.catch(() => undefined);
  return decision;
}

/** Keeps the outcome's diff on show while `task` runs. */
export async function withDiff<T>(outcome: Outcome, task: () => Promise<T>): Promise<T> {
  const sides = (await fileEdits(outcome.edit ?? {})).map(({ before, after }) =>
    [before, after].map(({ uri, text }) => {
      const name = vscode.workspace.asRelativePath(uri ?? before.uri ?? after.uri ?? "");
      return page(name.replace(/^\/+/, ""), text ?? "");
    }),
  );
  const column = vscode.window.tabGroups.activeTabGroup.viewColumn;
  reveal = async () => {
    await vscode.window.tabGroups.close(diffTabs());
    if (column === vscode.ViewColumn.One) {
      await vscode.commands.executeCommand("workbench.action.focusFirstEditorGroup");
    }
    const changes = sides.map(([before, after]) => [after, before, after]);
    await vscode.commands.executeCommand("vscode.changes", TITLE, changes);
    // Else it is a preview tab, which the next click in the Explorer replaces.
    await vscode.commands.executeCommand("workbench.action.keepEditor");
  };
  try {
    await reveal();
    return await task();
  } finally {
    reveal = undefined;
    await vscode.window.tabGroups.close(diffTabs());
    sides.flat().forEach(forget);
  }
}

async function ask(outcome: Outcome): Promise<boolean> {
  const checks = page("Accept this edit?", report(outcome), DECISION);
  const answer = new Promise<boolean>((resolve) => {
    settle = resolve;
  });
  const [showDiff, showChecks] = [reveal, () => showBeside(checks, { preview: false })];
  reveal = () => Promise.resolve(showDiff?.()).then(showChecks);
  await deciding(true);
  await showChecks();
  const reminder = vscode.window.createStatusBarItem("decision", vscode.StatusBarAlignment.Left);
  reminder.text = "$(diff) Surehand's edit is waiting";
  reminder.command = "surehand.showEdit";
  reminder.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
  reminder.show();
  const closing = vscode.window.tabGroups.onDidChangeTabs(() => {
    if (!tabsOf(checks).length) settle?.(false);
  });
  const accepted = await answer;
  closing.dispose();
  reminder.dispose();
  await deciding(false);
  await vscode.window.tabGroups.close(tabsOf(checks));
  forget(checks);
  return accepted;
}

/** A reload brings back a decision's tabs and column, but not the pages that they showed. */
async function tidyAfterReload(): Promise<void> {
  const { tabGroups } = vscode.window;
  const left = [...diffTabs(), ...allTabs().filter(isPage)];
  if (!left.length) return;
  await tabGroups.close(left);
  await tabGroups.close(tabGroups.all.slice(1).filter((group) => !group.tabs.length));
}

function diffTabs(): vscode.Tab[] {
  return allTabs().filter((tab) => tab.label.startsWith(TITLE));
}

function deciding(now: boolean): Thenable<unknown> {
  return vscode.commands.executeCommand("setContext", "surehand.deciding", now);
}
