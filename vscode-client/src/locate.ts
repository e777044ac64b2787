// Finds the server. In an untrusted workspace, nothing that the workspace holds is a candidate.
import { accessSync, constants, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { firstFolder, serverSettings } from "./settings";

const [SCRIPTS, SUFFIX] = process.platform === "win32" ? ["Scripts", ".exe"] : ["bin", ""];

export class MissingServer extends Error {}

/** The setting, the interpreter's environment, PATH, then the copy that we installed. */
export function findServer(installed: string | undefined): string {
  const setting = vscode.workspace.getConfiguration("surehand").get<string>("path");
  const found = setting ? named(setting) : (besideInterpreter() ?? onPath("surehand") ?? installed);
  if (found) return found;
  throw new MissingServer(
    setting
      ? `Surehand cannot run "${setting}", which the setting surehand.path names.`
      : "Surehand needs its language server. Install the copy that comes with this extension?",
  );
}

export function onPath(name: string): string | undefined {
  return pathFolders()
    .map((folder) => path.join(folder, name + SUFFIX))
    .find(isExecutable);
}

/** Every Python 3 on PATH, and the Windows launcher, which starts the newest that it knows. */
export function pythonsOnPath(): string[] {
  const isPython = (name: string) => /^(python(3(\.\d+)?)?|py)(\.exe)?$/i.test(name);
  return pathFolders().flatMap((folder) => {
    try {
      const files = readdirSync(folder).filter(isPython);
      return files.map((name) => path.join(folder, name)).filter(isExecutable);
    } catch {
      return [];
    }
  });
}

function pathFolders(): string[] {
  return (process.env.PATH ?? "").split(path.delimiter).filter((each) => path.isAbsolute(each));
}

export function inEnvironment(prefix: string, name: string): string {
  return path.join(prefix, SCRIPTS, name + SUFFIX);
}

/** The selected interpreter, if it is safe to start. */
export function interpreter(): string | undefined {
  const { python } = serverSettings(firstFolder());
  if (!python || !vscode.workspace.isTrusted) return undefined;
  return named(python) ?? named(inEnvironment(python, "python"));
}

function besideInterpreter(): string | undefined {
  const python = interpreter();
  if (!python) return undefined;
  const folder = path.dirname(python);
  return [path.join(folder, `surehand${SUFFIX}`), inEnvironment(folder, "surehand")].find(
    isExecutable,
  );
}

function named(setting: string): string | undefined {
  if (path.basename(setting) === setting) return onPath(setting);
  const base = (vscode.workspace.isTrusted && firstFolder()?.fsPath) || homedir();
  const file = path.resolve(base, setting.replace(/^~(?=[/\\])/, homedir));
  return isExecutable(file) ? file : undefined;
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
