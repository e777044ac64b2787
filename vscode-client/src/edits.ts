// Reads a workspace edit, and finishes what applying one leaves undone.
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

export interface FileEdit {
  uri: vscode.Uri;
  created: boolean;
  edits: lsp.TextEdit[];
}

export function fileEdits(edit: lsp.WorkspaceEdit): FileEdit[] {
  const changes = edit.documentChanges ?? [];
  const created = new Set(changes.filter(lsp.CreateFile.is).map((change) => change.uri));
  const edited = changes
    .filter(lsp.TextDocumentEdit.is)
    .map((change) => [change.textDocument.uri, change.edits as lsp.TextEdit[]] as const);
  const empty = [...created].map((uri): [string, lsp.TextEdit[]] => [uri, []]);
  const byUri = new Map([...empty, ...edited, ...Object.entries(edit.changes ?? {})]);
  return [...byUri].map(([uri, edits]) => ({
    uri: vscode.Uri.parse(uri),
    created: created.has(uri),
    edits,
  }));
}

/** A file's text before and after, with nothing applied. */
export async function preview(file: FileEdit): Promise<[string, string]> {
  if (file.created) return ["", file.edits.map((edit) => edit.newText).join("")];
  const document = await vscode.workspace.openTextDocument(file.uri);
  const offset = (at: lsp.Position) =>
    document.offsetAt(new vscode.Position(at.line, at.character));
  const before = document.getText();
  let [after, copied] = ["", 0];
  for (const edit of file.edits.toSorted((a, b) => offset(a.range.start) - offset(b.range.start))) {
    after += before.slice(copied, offset(edit.range.start)) + edit.newText;
    copied = offset(edit.range.end);
  }
  return [before, after + before.slice(copied)];
}

/** Saves the files that the user did not have open, so that a test run sees them. */
export async function applyAndSave<Result extends lsp.ApplyWorkspaceEditResult | Error>(
  edit: lsp.WorkspaceEdit,
  apply: () => Result | Thenable<Result>,
): Promise<Result> {
  const unopened = fileEdits(edit).filter((file) => !isOpen(file.uri));
  const result = await apply();
  if (!("applied" in result && result.applied)) return result;
  for (const { uri } of unopened) {
    const document = loaded(uri);
    if (document?.isDirty) await document.save();
  }
  // New tests are there to be read, also when they join a file that was not open.
  const fresh = unopened.find((file) => file.created) ?? unopened.find(addsLines);
  if (fresh) {
    const line = fresh.edits.at(-1)?.range.start.line ?? 0;
    const selection = new vscode.Range(line, 0, line, 0);
    // By its address, because VS Code may have saved and unloaded it already.
    await vscode.window.showTextDocument(fresh.uri, { preview: false, selection });
  }
  return result;
}

function addsLines(file: FileEdit): boolean {
  const lines = (edit: lsp.TextEdit) => edit.range.end.line - edit.range.start.line;
  return file.edits.some((edit) => edit.newText.split("\n").length - 1 > lines(edit) + 1);
}

function loaded(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((each) => each.uri.toString() === uri.toString());
}

function isOpen(uri: vscode.Uri): boolean {
  return loaded(uri)?.isDirty || tabsOf(uri).length > 0;
}

export function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

export function tabsOf(uri: vscode.Uri): vscode.Tab[] {
  return allTabs().filter(
    ({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === uri.toString(),
  );
}
