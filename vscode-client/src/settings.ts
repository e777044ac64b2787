// The settings as the server wants them, with the Python extension's choice of interpreter.
import * as vscode from "vscode";

interface Environments {
  getActiveEnvironmentPath(resource?: vscode.Uri): { path: string };
  onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
}

let environments: Environments | undefined;

/** Does nothing without the Python extension, or where the workspace could be the one choosing. */
export async function followInterpreter(onChange: () => void): Promise<vscode.Disposable[]> {
  const python = vscode.extensions.getExtension<{ environments: Environments }>("ms-python.python");
  if (environments || !python || !vscode.workspace.isTrusted) return [];
  environments = await python.activate().then(
    (api) => api?.environments,
    () => undefined,
  );
  return environments ? [environments.onDidChangeActiveEnvironmentPath(onChange)] : [];
}

export function firstFolder(): vscode.Uri | undefined {
  return vscode.workspace.workspaceFolders?.[0]?.uri;
}

/** With no folder, these are the window's settings, which serve a file that is in no folder. */
export function serverSettings(folder?: vscode.Uri) {
  const section = vscode.workspace.getConfiguration("surehand", folder);
  const selected = environments?.getActiveEnvironmentPath(folder).path;
  return {
    // A bare `python` is how the Python extension says that nothing is selected.
    // Unlike null, an empty text does not fall back on what the server was told at its start.
    python: section.get<string>("python") || (selected !== "python" && selected) || "",
    model: section.get<string>("model") ?? "",
    host: section.get<string>("host") ?? "",
    env: section.get<Record<string, string>>("env"),
    diagnostics: section.get<boolean>("diagnostics"),
    rename: section.get<boolean>("rename"),
    references: section.get<boolean>("references"),
    renameFiles: section.get<boolean>("renameFiles"),
    repair: section.get<boolean | null>("repair"),
  };
}
