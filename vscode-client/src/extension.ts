// Wires the commands to the jobs. All the work is the server's.
import * as vscode from "vscode";
import { registerDecisions } from "./decision";
import { CELL } from "./edits";
import { History } from "./history";
import { Jobs } from "./jobs";
import { offerMcpServer } from "./mcp";
import { tell } from "./messages";
import { hooks, RUN } from "./middleware";
import { chooseModel } from "./models";
import { registerPages } from "./pages";
import { Problems } from "./problems";
import type { Arguments } from "./protocol";
import { Server } from "./server";
import { followInterpreter } from "./settings";
import { statusItem } from "./status";

// A job that the manifest lists, and that is not named here, works at the cursor.
const ANYWHERE = ["do", "addFeature", "where"];
const ON_THE_PROJECT = ["workflow", "brief", "check"];
const REGISTERED_ELSEWHERE = ["accept", "reject"];

interface Declared {
  command: string;
  title: string;
  enablement?: string;
}

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("Surehand", { log: true });
  const [problems, history] = [new Problems(), new History()];
  const server: Server = new Server(context, log, () => hooks(problems, history, jobs));
  const jobs: Jobs = new Jobs(server, problems, history);
  const declared: Declared[] = context.extension.packageJSON.contributes.commands;
  running = server;

  const anywhere = async () => cursor() ?? project();
  const commands: Record<string, () => unknown> = {
    reviewProject: async () => jobs.run("surehand.review", await project()),
    repairTest: async () => jobs.run("surehand.repair", await anywhere(), ["test"]),
    extractVariable: () => {
      const here = cursor() ?? needsFile();
      return jobs.run("surehand.extract", here && { ...here, variable: true });
    },
    undo: () => history.undo(),
    jobs: () => pickCommand(declared),
    chooseModel: () => chooseModel(server),
    installServer: () => server.install(),
    restart: () => server.restart(),
    showLog: () => log.show(),
  };
  const register = ({ command }: Declared) => {
    const name = command.replace("surehand.", "");
    if (REGISTERED_ELSEWHERE.includes(name)) return [];
    const here = ANYWHERE.includes(name) ? anywhere : () => cursor() ?? needsFile();
    const place = ON_THE_PROJECT.includes(name) ? project : here;
    const job = async () => jobs.run(command, await place());
    return vscode.commands.registerCommand(command, commands[name] ?? job);
  };
  const follow = async () =>
    context.subscriptions.push(...(await followInterpreter(() => server.settingsChanged())));
  const startFor = ({ languageId }: vscode.TextDocument) => {
    if (languageId === "python" && !server.isNeeded) void server.restart();
  };

  context.subscriptions.push(
    log,
    problems,
    history,
    statusItem(server),
    ...registerPages(),
    ...registerDecisions(),
    ...offerMcpServer(server),
    ...declared.flatMap(register),
    vscode.commands.registerCommand(RUN, (call: { command: string; arguments: Arguments }) =>
      jobs.run(call.command, [call.arguments].flat()[0]),
    ),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("surehand") && server.settingsChanged(),
    ),
    vscode.workspace.onDidGrantWorkspaceTrust(() => follow().then(() => server.restart())),
    vscode.extensions.onDidChange(() => follow().then(() => server.settingsChanged())),
  );
  await follow();
  context.subscriptions.push(vscode.workspace.onDidOpenTextDocument(startFor));
  vscode.workspace.textDocuments.forEach(startFor);
  // A module can be moved before any is opened. Nobody is asked to install the server for that.
  void vscode.workspace.findFiles("**/*.py", undefined, 1).then((found) => {
    if (found.length && !server.isNeeded && server.wanted()) void server.restart();
  });
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}

/** The selection in the user's own file, also while one of our pages has the focus. */
function cursor(): Arguments | undefined {
  const editor = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors].find(
    (each) => each && ["file", "untitled", CELL].includes(each.document.uri.scheme),
  );
  if (!editor) return undefined;
  const position = ({ line, character }: vscode.Position) => ({ line, character });
  const range = { start: position(editor.selection.start), end: position(editor.selection.end) };
  return { uri: editor.document.uri.toString(), range };
}

function needsFile(): undefined {
  tell("info", "This job works at the cursor. Open a file first.");
}

async function project(): Promise<Arguments | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (!folders.length) {
    tell("info", "This job works on a project. Open a folder first.");
    return undefined;
  }
  const file = vscode.window.activeNotebookEditor?.notebook.uri.toString() ?? cursor()?.uri;
  const folder =
    (file && vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(file))) ||
    (folders.length > 1 ? await vscode.window.showWorkspaceFolderPick() : folders[0]);
  return folder && { uri: folder.uri.toString() };
}

async function pickCommand(declared: Declared[]): Promise<void> {
  const items = declared
    .filter(({ command, enablement }) => !enablement && command !== "surehand.jobs")
    .map(({ command, title }) => ({ label: title, command }));
  const picked = await vscode.window.showQuickPick(items, { title: "Surehand" });
  if (picked) await vscode.commands.executeCommand(picked.command);
}
