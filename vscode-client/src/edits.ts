// Reads a workspace edit as what each file is before it and after it.
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

export const CELL = "vscode-notebook-cell";

/** A file at one time. It has no `uri` while it does not exist, and no `text` if it only moves. */
export interface FileState {
  uri?: vscode.Uri;
  text?: string;
}

export type Saveable = vscode.TextDocument | vscode.NotebookDocument;

export interface FileEdit {
  before: FileState;
  after: FileState;
  edits: lsp.TextEdit[];
  version?: number | null;
  /** Another part of the edit moves the folder that holds it. */
  movesWithFolder?: boolean;
}

export async function fileEdits(edit: lsp.WorkspaceEdit): Promise<FileEdit[]> {
  const files = new Map<string, FileEdit>();
  const file = (address: string) => {
    const uri = vscode.Uri.parse(address);
    const found = files.get(address) ?? { before: { uri }, after: { uri }, edits: [] };
    files.set(address, found);
    return found;
  };
  for (const change of edit.documentChanges ?? []) {
    if (lsp.CreateFile.is(change)) {
      file(change.uri).before = {};
    } else if (lsp.RenameFile.is(change)) {
      file(change.newUri).before = { uri: vscode.Uri.parse(change.oldUri) };
    } else if (lsp.DeleteFile.is(change)) {
      file(change.uri).after = {};
    } else {
      const { uri, version } = change.textDocument;
      Object.assign(file(uri), { edits: change.edits, version });
    }
  }
  return Promise.all([...files.values()].map(withTexts));
}

async function withTexts(file: FileEdit): Promise<FileEdit> {
  const { before, after, edits } = file;
  if (!before.uri) {
    after.text = edits.map((edit) => edit.newText).join("");
  } else if (edits.length) {
    const document = await vscode.workspace.openTextDocument(before.uri);
    before.text = document.getText();
    after.text = edited(document, edits);
  } else if (!after.uri) {
    before.text = await textOf(before.uri);
  }
  return file;
}

function edited(document: vscode.TextDocument, edits: lsp.TextEdit[]): string {
  const offset = (at: lsp.Position) => document.offsetAt(asPosition(at));
  const lineEnd = document.eol === vscode.EndOfLine.CRLF ? "\r\n" : "\n";
  const before = document.getText();
  let [after, copied] = ["", 0];
  for (const edit of edits.toSorted((a, b) => offset(a.range.start) - offset(b.range.start))) {
    after += before.slice(copied, offset(edit.range.start));
    after += edit.newText.replace(/\r\n|\r|\n/g, lineEnd);
    copied = offset(edit.range.end);
  }
  return after + before.slice(copied);
}

/** A new file gets its text as it is created, so it is never on disk and empty. */
export function asWorkspaceEdit(files: FileEdit[]): vscode.WorkspaceEdit {
  const edit = new vscode.WorkspaceEdit();
  for (const { before, after, movesWithFolder } of files) {
    if (!after.uri || movesWithFolder) continue;
    if (!before.uri) edit.createFile(after.uri, { contents: Buffer.from(after.text ?? "") });
    else if (!isSame(before.uri, after.uri)) edit.renameFile(before.uri, after.uri);
  }
  for (const { before, after, edits } of files) {
    for (const { range, newText } of before.uri ? edits : []) {
      if (after.uri) edit.replace(after.uri, asRange(range), newText);
    }
  }
  for (const { before, after } of files) {
    if (before.uri && !after.uri) edit.deleteFile(before.uri);
  }
  return edit;
}

/** One edit that turns a document into `text`, and leaves the common start and end alone. */
export function rewrite(document: vscode.TextDocument, text: string): lsp.TextEdit {
  const [old, wanted] = [document.getText(), text].map((each) => each.split(/(?<=\n)/)) as [
    string[],
    string[],
  ];
  const most = Math.min(old.length, wanted.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === wanted[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === wanted.at(-1 - tail)) tail++;
  const at = (lines: number) => document.positionAt(old.slice(0, lines).join("").length);
  const newText = wanted.slice(head, wanted.length - tail).join("");
  return { range: { start: at(head), end: at(old.length - tail) }, newText };
}

/** Gives nothing for a file that is missing or is no text. */
export function textOf(uri: vscode.Uri): Thenable<string | undefined> {
  return vscode.workspace.openTextDocument(uri).then(
    (document) => document.getText(),
    () => undefined,
  );
}

export async function exists(uri: vscode.Uri): Promise<boolean> {
  if (["untitled", CELL].includes(uri.scheme)) return loaded(uri) !== undefined;
  return vscode.workspace.fs.stat(uri).then(
    () => true,
    () => false,
  );
}

export function loaded(uri: vscode.Uri | undefined): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((each) => isSame(each.uri, uri));
}

/** What is saved when this document is: itself, or the notebook of which it is a cell. */
export function savedAs(uri: vscode.Uri | undefined): Saveable | undefined {
  if (uri?.scheme !== CELL) return loaded(uri);
  return vscode.workspace.notebookDocuments.find((notebook) =>
    notebook.getCells().some((cell) => isSame(cell.document.uri, uri)),
  );
}

export function isSame(one: vscode.Uri | undefined, other: vscode.Uri | undefined): boolean {
  return one?.toString() === other?.toString();
}

function asPosition({ line, character }: lsp.Position): vscode.Position {
  return new vscode.Position(line, character);
}

export function asRange({ start, end }: lsp.Range): vscode.Range {
  return new vscode.Range(asPosition(start), asPosition(end));
}

export function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

export function tabsOf(uri: vscode.Uri | undefined): vscode.Tab[] {
  return allTabs().filter(
    ({ input }) => input instanceof vscode.TabInputText && isSame(input.uri, uri),
  );
}
