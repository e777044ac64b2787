// The model picker, and the ways to get a model that is missing.
import * as vscode from "vscode";
import { type Buttons, command, tell } from "./messages";
import type { Server } from "./server";

export async function chooseModel(server: Server): Promise<void> {
  const status = (await server.ensureRunning()) && (await server.status());
  if (!status) return;
  if (!status.models.length) {
    const problem = status.problem ?? `Ollama at ${status.host} has no local model.`;
    return tell("warning", problem, remedies(problem));
  }
  const items = status.models.map((label) => ({
    label,
    description: label === status.model ? "in use" : undefined,
  }));
  const placeHolder = `A model from Ollama at ${status.host}`;
  const picked = await vscode.window.showQuickPick(items, { title: "Surehand", placeHolder });
  if (picked) {
    const settings = vscode.workspace.getConfiguration("surehand");
    await settings.update("model", picked.label, vscode.ConfigurationTarget.Global);
  }
}

/** Buttons for the server's account of what is missing. */
export function remedies(problem: string): Buttons {
  const pull = /`(ollama pull [\w./:-]+)`/.exec(problem)?.[1];
  if (pull && !problem.includes("ollama serve")) {
    return { "Pull It": () => inTerminal(pull), "Choose a Model": command("surehand.chooseModel") };
  }
  return {
    "Get Ollama": () => vscode.env.openExternal(vscode.Uri.parse("https://ollama.com/download")),
    "Set Its Host": command("workbench.action.openSettings", "surehand.host"),
  };
}

function inTerminal(line: string): void {
  const host = vscode.workspace.getConfiguration("surehand").get<string>("host");
  const env = host ? { OLLAMA_HOST: host } : {};
  const terminal = vscode.window.createTerminal({ name: "Ollama", env });
  terminal.show();
  terminal.sendText(line);
}
