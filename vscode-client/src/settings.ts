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

export function serverSettings(folder = firstFolder()) {
  const section = vscode.workspace.getConfiguration("surehand", folder);
  const selected = environments?.getActiveEnvironmentPath(folder).path;
  return {
    // A bare `python` is how the Python extension says that nothing is selected.
    python: section.get<string>("python") || (selected !== "python" && selected) || null,
    model: section.get<string>("model") || null,
    host: section.get<string>("host") || null,
    diagnostics: section.get<boolean>("diagnostics"),
    rename: section.get<boolean>("rename"),
    repair: section.get<boolean | null>("repair"),
  };
}
