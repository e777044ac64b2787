// Lists of places, each previewed as it is selected: a refactoring's doubts, and a name's uses.
import * as vscode from "vscode";
import { asRange } from "./edits";
import type { Arguments, Doubts, Outcome } from "./protocol";

interface Row extends vscode.QuickPickItem {
  location?: vscode.Location;
}

const highlight = vscode.window.createTextEditorDecorationType({
  backgroundColor: new vscode.ThemeColor("editor.findMatchHighlightBackground"),
  border: "1px solid",
  borderColor: new vscode.ThemeColor("focusBorder"),
});

/** The arguments that run the job again with each doubt settled, or nothing on Escape. */
export async function settleDoubts(
  outcome: Outcome,
  doubts: Doubts,
): Promise<Arguments | undefined> {
  const rows = doubts.rows.map((each) => ({ ...rowOf(outcome, each.finding), ...each }));
  const [editable, fixed] = [rows.filter((r) => r.editable), rows.filter((r) => !r.editable)];
  const list = vscode.window.createQuickPick<Row>();
  const count = rows.length === 1 ? "1 place is" : `${rows.length} places are`;
  const what = doubts.arguments.newName ? `Rename to ${doubts.arguments.newName}` : "Surehand";
  list.title = `${what}: ${count} in doubt`;
  list.placeholder = editable.length
    ? `Tick the places to ${outcome.job} too. Enter goes on, Escape cancels`
    : "Enter goes on and leaves these as they are. Escape cancels";
  list.canSelectMany = true;
  const heading = { label: "cannot be edited, so left", kind: vscode.QuickPickItemKind.Separator };
  list.items = [...editable, ...(fixed.length ? [heading] : []), ...fixed];
  list.onDidChangeSelection((ticked) => {
    const allowed = editable.filter((row) => ticked.includes(row));
    if (allowed.length < ticked.length) list.selectedItems = allowed;
  });
  const ticked = await browse(list);
  if (!ticked) return undefined;
  const places = (isTicked: boolean) =>
    rows.filter((row) => ticked.includes(row) === isTicked).map((row) => row.place);
  const { also, skip } = doubts.arguments;
  const settled = { ...doubts.arguments, skip: [...skip, ...places(false)] };
  return also ? { ...settled, also: [...also, ...places(true)] } : settled;
}

/** Unlike Find All References, this says how certain each use is. Enter goes to one. */
export async function browseFindings(outcome: Outcome): Promise<void> {
  const list = vscode.window.createQuickPick<Row>();
  list.title = outcome.summary.split("\n")[0];
  list.placeholder = "Type to filter. Enter goes there";
  list.items = outcome.findings.map((_, index) => rowOf(outcome, index));
  const location = (await browse(list))?.[0]?.location;
  if (location) await vscode.window.showTextDocument(location.uri, { selection: location.range });
}

function rowOf({ findings, locations }: Outcome, index: number): Row {
  const [finding, at] = [findings[index], locations[index]];
  // A quick pick would draw `$(name)` as an icon.
  const literal = (text = "") => text.trim().replaceAll("$(", "\\$(");
  return {
    label: literal(finding?.source_line),
    description: /^reference-(inferred|possible)$/.exec(finding?.code ?? "")?.[1],
    detail: literal(`${finding?.path}:${finding?.line} · ${finding?.message}`),
    location: at && new vscode.Location(vscode.Uri.parse(at.uri), asRange(at.range)),
  };
}

/** Shows the list until it is accepted or dismissed. Previews go below, where it hides none. */
async function browse(list: vscode.QuickPick<Row>): Promise<readonly Row[] | undefined> {
  await vscode.commands.executeCommand("workbench.action.newGroupBelow");
  let viewColumn: vscode.ViewColumn | undefined;
  let showing: Promise<unknown> = Promise.resolve();
  const preview = async ({ uri, range }: vscode.Location) => {
    const editor = await vscode.window.showTextDocument(uri, { viewColumn, preserveFocus: true });
    viewColumn ??= editor.viewColumn;
    editor.setDecorations(highlight, [range]);
    editor.revealRange(range, vscode.TextEditorRevealType.InCenter);
  };
  const select = (row: Row | undefined) => {
    const location = row?.location;
    if (location) showing = showing.then(() => preview(location)).catch(() => undefined);
  };
  Object.assign(list, { ignoreFocusOut: true, matchOnDetail: true });
  list.onDidChangeActive(([row]) => select(row));
  const picked = await new Promise<readonly Row[] | undefined>((resolve) => {
    list.onDidAccept(() => resolve(list.selectedItems));
    list.onDidHide(() => resolve(undefined));
    list.show();
    select(list.items.find((row) => row.location));
  });
  list.dispose();
  await showing;
  const { tabGroups } = vscode.window;
  const isOurs = (group: vscode.TabGroup) =>
    viewColumn ? group.viewColumn === viewColumn : group.isActive && !group.tabs.length;
  await tabGroups.close(tabGroups.all.filter(isOurs));
  return picked;
}
