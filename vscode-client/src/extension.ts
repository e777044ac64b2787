// Wires the commands to the jobs. All the work is the server's.
import * as vscode from "vscode";
import { registerDecisions } from "./decision";
import { AT_THE_CURSOR, Jobs } from "./jobs";
import { tell } from "./messages";
import { middleware, RUN } from "./middleware";
import { chooseModel } from "./models";
import { registerPages } from "./pages";
import { Problems } from "./problems";
import { failingTest } from "./prompts";
import type { Arguments } from "./protocol";
import { Server } from "./server";
import { followInterpreter } from "./settings";
import { statusItem } from "./status";

const ANYWHERE = ["do", "addFeature", "where"];
const ON_THE_PROJECT = ["workflow", "brief"];

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("Surehand", { log: true });
  const problems = new Problems();
  const server = new Server(context, log, middleware(problems));
  const jobs = new Jobs(server, problems);
  running = server;

  const register = (name: string, run: () => unknown) =>
    vscode.commands.registerCommand(`surehand.${name}`, run);
  const job = (name: string, place: () => Promise<Arguments | undefined>) =>
    register(name, async () => jobs.run(`surehand.${name}`, await place()));
  const follow = async () =>
    context.subscriptions.push(...(await followInterpreter(() => server.settingsChanged())));

  context.subscriptions.push(
    log,
    problems,
    statusItem(server),
    ...registerPages(),
    ...registerDecisions(),
    ...AT_THE_CURSOR.map((name) => job(name, async () => cursor() ?? needsFile())),
    ...ANYWHERE.map((name) => job(name, async () => cursor() ?? project())),
    ...ON_THE_PROJECT.map((name) => job(name, project)),
    register("reviewProject", async () => jobs.run("surehand.review", await project())),
    register("repairTest", async () => {
      const folder = await project();
      await jobs.run("surehand.repair", folder && (await failingTest(folder)));
    }),
    register("jobs", () => pickCommand(context)),
    register("chooseModel", () => chooseModel(server)),
    register("installServer", () => server.install()),
    register("restart", () => server.restart()),
    register("showLog", () => log.show()),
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
  void server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}

/** The selection in the user's own file, also while one of our pages has the focus. */
function cursor(): Arguments | undefined {
  const editor = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors].find(
    (each) => each && ["file", "untitled"].includes(each.document.uri.scheme),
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
  const file = cursor()?.uri;
  const folder =
    (file && vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(file))) ||
    (folders.length > 1 ? await vscode.window.showWorkspaceFolderPick() : folders[0]);
  return folder && { uri: folder.uri.toString() };
}

async function pickCommand(context: vscode.ExtensionContext): Promise<void> {
  const declared: { command: string; title: string; enablement?: string }[] =
    context.extension.packageJSON.contributes.commands;
  const items = declared
    .filter(({ command, enablement }) => !enablement && command !== "surehand.jobs")
    .map(({ command, title }) => ({ label: title, command }));
  const picked = await vscode.window.showQuickPick(items, { title: "Surehand" });
  if (picked) await vscode.commands.executeCommand(picked.command);
}
