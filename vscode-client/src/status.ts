// The status bar item: whether the server runs, and which model it would ask.
import * as vscode from "vscode";
import type { Server } from "./server";

export function statusItem(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  item.name = "Surehand";
  item.text = "$(sync~spin) Surehand";
  item.command = "surehand.jobs";
  item.show();

  let latest = 0;
  const refresh = async () => {
    const turn = ++latest;
    const status = await server.status();
    if (turn !== latest) return;
    if (!status) {
      item.text = "$(warning) Surehand: no server";
      item.tooltip = "The server is not running. Click to start it.";
      item.command = "surehand.restart";
      return;
    }
    item.text = `$(check) Surehand: ${status.ready ? status.model : "no model"}`;
    item.command = "surehand.jobs";
    item.tooltip = [
      `Surehand ${status.version}${vscode.workspace.isTrusted ? "" : ", running no project code"}`,
      `Python: ${status.python ?? "not found"}`,
      status.problem ?? `Model: ${status.model} at ${status.host}`,
    ].join("\n");
  };
  return vscode.Disposable.from(
    item,
    server.onDidChange(refresh),
    // Ollama is started, and models are pulled, in other windows.
    vscode.window.onDidChangeWindowState((state) => state.focused && refresh()),
  );
}
