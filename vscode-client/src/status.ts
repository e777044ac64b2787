// The status bar item: whether the server runs, and which model it would ask.
import * as vscode from "vscode";
import type { Server } from "./server";

const POLL_MILLISECONDS = 10_000;

export function statusItem(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  item.name = "Surehand";

  let latest = 0;
  const refresh = async () => {
    if (!server.isNeeded) return;
    const turn = ++latest;
    const status = await server.status();
    if (turn !== latest) return;
    item.show();
    if (!status) {
      item.text = "$(warning) Surehand: no server";
      item.tooltip = "The server is not running. Click to start it.";
      item.command = "surehand.restart";
      return;
    }
    item.text = status.ready ? `$(check) Surehand: ${status.model}` : "Surehand: no model";
    item.command = "surehand.jobs";
    item.tooltip = [
      `Surehand ${status.version}${vscode.workspace.isTrusted ? "" : ", running no project code"}`,
      `Python: ${status.python ?? "not found"}`,
      status.problem ?? `Model: ${status.model} at ${status.host}`,
    ].join("\n");
  };
  // Ollama is started and stopped, and models are pulled, with no word to us.
  const poll = setInterval(() => vscode.window.state.focused && refresh(), POLL_MILLISECONDS);
  return vscode.Disposable.from(
    item,
    { dispose: () => clearInterval(poll) },
    server.onDidRunJob(refresh),
    server.onDidChange(refresh),
    vscode.window.onDidChangeWindowState((state) => state.focused && refresh()),
  );
}
