// Keeps each edit whole on disk. VS Code leaves edited files unsaved, and so does its undo.
import * as vscode from "vscode";
import {
  asWorkspaceEdit,
  exists,
  type FileEdit,
  type FileState,
  isSame,
  loaded,
  rewrite,
  type Saveable,
  savedAs,
  tabsOf,
  textOf,
} from "./edits";
import { note, tell } from "./messages";

const KEPT_EDITS = 20;
const QUIET_MILLISECONDS = 200; // VS Code applies and undoes an edit one file at a time

type Side = "before" | "after";

interface TrackedFile extends FileEdit {
  /** Whether saving it writes nothing but the edit. */
  isClean: boolean;
  /** The text as it was last seen, and as each save left it, since a save may format it. */
  latest?: string;
  saved: string[];
}

export interface Entry {
  files: TrackedFile[];
  side: Side;
  /** The files that hold the edit in the editor only, since they had unsaved changes before. */
  unsaved: Saveable[];
}

export class History {
  /** While this is set, a file that moves is part of an edit that is whole already. */
  isWriting = false;
  /** The newest entry comes first. */
  private entries: Entry[] = [];
  private whenQuiet: (() => Promise<void>) | undefined;
  private timer: NodeJS.Timeout | undefined;
  private readonly listeners = vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument((change) => this.changed(change)),
    vscode.workspace.onDidRenameFiles(() => this.postpone()),
    vscode.workspace.onDidSaveTextDocument((document) => {
      for (const [, file] of this.holding(document.uri)) file.isClean = true;
    }),
  );

  get latest(): Entry | undefined {
    return this.entries[0];
  }

  /** Applies an edit and saves it, unless one of its files has changed since it was made. */
  async apply(files: FileEdit[]): Promise<boolean> {
    const entry = entryOf(files);
    const isStale = ({ before, version }: FileEdit) => {
      const document = loaded(before.uri);
      if (!document || before.text === undefined) return false;
      return document.getText() !== before.text || (!!version && version !== document.version);
    };
    const tidy = tabKeeper(entry);
    if (files.some(isStale) || !(await this.write(files))) {
      return false;
    }
    await this.landed(entry, tidy);
    return true;
  }

  /** For an edit that VS Code itself may apply, perhaps after a preview: saves it once it has. */
  expect(files: FileEdit[], onApplied: (entry: Entry) => unknown): void {
    const entry = entryOf(files);
    const tidy = tabKeeper(entry);
    const look = async () => {
      if (!(await Promise.all(files.map((file) => isAt(file.after)))).every(Boolean)) return;
      if (this.whenQuiet !== look) return;
      this.whenQuiet = undefined;
      await this.landed(entry, tidy);
      onApplied(entry);
    };
    this.whenQuiet = look;
  }

  async undo(entry = this.entries.find((each) => each.side === "after")): Promise<void> {
    if (entry?.side !== "after") return tell("info", "Surehand has no edit to undo.");
    await this.bring(entry, "before", tabKeeper(entry));
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.listeners.dispose();
  }

  private async write(files: FileEdit[]): Promise<boolean> {
    this.isWriting = true;
    try {
      return await vscode.workspace.applyEdit(asWorkspaceEdit(files));
    } finally {
      this.isWriting = false;
    }
  }

  private async landed(entry: Entry, tidy: () => Promise<void>): Promise<void> {
    this.entries = [entry, ...this.entries].slice(0, KEPT_EDITS);
    await save(entry, "after");
    await tidy();
  }

  /** An undo or a redo that crosses an edit in one file takes all of its files along. */
  private changed({ document, reason, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (!contentChanges.length) return;
    let hasCrossed = false;
    for (const [entry, file] of this.holding(document.uri)) {
      const [was, now] = [file.latest, document.getText()];
      const side = opposite(entry.side);
      file.latest = now;
      const crosses = was !== now && was === file[entry.side].text && now === file[side].text;
      if (reason && crosses && !hasCrossed) {
        const tidy = tabKeeper(entry);
        hasCrossed = true;
        this.whenQuiet = () => {
          this.whenQuiet = undefined;
          return this.bring(entry, side, tidy);
        };
      }
    }
    this.postpone();
  }

  private postpone(): void {
    clearTimeout(this.timer);
    if (this.whenQuiet) this.timer = setTimeout(() => this.whenQuiet?.(), QUIET_MILLISECONDS);
  }

  private *holding(uri: vscode.Uri): Generator<[Entry, TrackedFile]> {
    for (const entry of this.entries) {
      const file = entry.files.find((f) => isSame(f.before.uri, uri) || isSame(f.after.uri, uri));
      if (file) yield [entry, file];
    }
  }

  /** Puts every file on one side of the edit, or none of them. */
  private async bring(entry: Entry, side: Side, tidy: () => Promise<void>): Promise<void> {
    const verb = side === "before" ? "undo" : "redo";
    const steps = await Promise.all(entry.files.map((file) => stepTo(file, side)));
    const changed = entry.files.filter((_, index) => !steps[index]);
    if (changed.length) {
      const names = namesOf(changed.map((file) => file[entry.side].uri ?? file[side].uri));
      const text = `Surehand cannot ${verb} its edit in every file, because ${names} changed since.`;
      return tell("warning", text);
    }
    const rest = steps.filter((step) => step !== undefined);
    if (steps.some(isNeeded) && !(await this.write(rest))) {
      return tell("warning", `VS Code did not ${verb} Surehand's edit in every file.`);
    }
    await save(entry, side);
    await tidy();
    const done = `Surehand's edit is ${verb}ne.`;
    if (isSplit(entry)) tell("warning", `${done} ${leftUnsaved(entry)}`, saveButton(entry));
    else note(done);
  }
}

/** Whether the disk holds only a part of the edit. */
export function isSplit({ files, unsaved }: Entry): boolean {
  return unsaved.length > 0 && files.some((file) => file.isClean);
}

export function leftUnsaved({ unsaved }: Entry): string {
  return unsaved.length ? `Not saved yet: ${namesOf(unsaved.map((each) => each.uri))}.` : "";
}

export function saveButton({ unsaved }: Entry): Record<string, () => unknown> {
  return unsaved.length ? { Save: () => Promise.all(unsaved.map((each) => each.save())) } : {};
}

function namesOf(uris: (vscode.Uri | undefined)[]): string {
  return uris.map((uri) => uri && vscode.workspace.asRelativePath(uri)).join(", ");
}

function entryOf(files: FileEdit[]): Entry {
  const tracked = files.map((file) => ({
    ...file,
    isClean: !savedAs(file.before.uri)?.isDirty && file.before.uri?.scheme !== "untitled",
    saved: [],
  }));
  return { files: tracked, side: "before", unsaved: [] };
}

function opposite(side: Side): Side {
  return side === "before" ? "after" : "before";
}

async function isAt({ uri, text }: FileState): Promise<boolean> {
  if (!uri) return true;
  return (await exists(uri)) && (text === undefined || text === (await textOf(uri)));
}

/** What is left to do for one file. Gives nothing if it has changes that are not the edit's. */
async function stepTo(file: TrackedFile, side: Side): Promise<FileEdit | undefined> {
  const [wanted, other] = [file[side], file[opposite(side)]];
  let uri: vscode.Uri | undefined;
  for (const each of [wanted.uri, other.uri]) {
    if (each && (await exists(each))) uri ??= each;
  }
  const step = { ...file, before: { uri }, after: wanted, edits: [] };
  if (!uri) return other.uri && wanted.uri ? undefined : step;
  if (wanted.text === undefined && other.text === undefined) return step;
  const document = await vscode.workspace.openTextDocument(uri);
  const text = document.getText();
  if (text === wanted.text) return step;
  const isEmptied = !wanted.uri && !text; // an undo empties a new file before it deletes it
  if (text !== other.text && !file.saved.includes(text) && !isEmptied) return undefined;
  return wanted.text === undefined ? step : { ...step, edits: [rewrite(document, wanted.text)] };
}

function isNeeded(step: FileEdit | undefined): boolean {
  return !!step && (step.edits.length > 0 || !isSame(step.before.uri, step.after.uri));
}

async function save(entry: Entry, side: Side): Promise<void> {
  const dirty = (files: TrackedFile[]) =>
    [...new Set(files.flatMap((file) => savedAs(file[side].uri) ?? []))].filter((e) => e.isDirty);
  entry.side = side;
  await Promise.all(dirty(entry.files.filter((file) => file.isClean)).map((each) => each.save()));
  for (const file of entry.files) {
    file.latest = loaded(file[side].uri)?.getText() ?? file[side].text;
    if (file.latest !== undefined && file.latest !== file[side].text) file.saved.push(file.latest);
  }
  entry.unsaved = dirty(entry.files);
}

/** VS Code opens a tab for each file that an edit leaves dirty. The result closes those again. */
function tabKeeper({ files }: Entry): () => Promise<void> {
  const unopened = files.filter((f) => !tabsOf(f.before.uri).length && !tabsOf(f.after.uri).length);
  return async () => {
    const tabs = unopened.flatMap((file) => [
      ...tabsOf(file.before.uri),
      ...tabsOf(file.after.uri),
    ]);
    const extra = [...new Set(tabs)].filter((tab) => !tab.isDirty && !tab.isActive);
    if (extra.length) await vscode.window.tabGroups.close(extra, true);
  };
}
