// Offers Surehand's jobs to VS Code's own agent, as one MCP server for each folder.
import * as vscode from "vscode";
import type { Server } from "./server";
import { serverSettings } from "./settings";

/** The part of the API that came with VS Code 1.101. The extension also runs on older ones. */
interface McpApi {
  McpStdioServerDefinition?: new (
    label: string,
    command: string,
    args: string[],
    env: Record<string, string>,
  ) => unknown;
  lm?: { registerMcpServerDefinitionProvider?(id: string, provider: object): vscode.Disposable };
}

export function offerMcpServer(server: Server): vscode.Disposable[] {
  const { McpStdioServerDefinition: Definition, lm } = vscode as McpApi;
  if (!Definition || !lm?.registerMcpServerDefinitionProvider) return [];
  const changed = new vscode.EventEmitter<void>();
  const provider = {
    onDidChangeMcpServerDefinitions: changed.event,
    provideMcpServerDefinitions() {
      const executable = server.wanted();
      if (!executable || !vscode.workspace.isTrusted) return [];
      return (vscode.workspace.workspaceFolders ?? []).map(({ name, uri }) => {
        const { python, model, host } = serverSettings(uri);
        const args = ["mcp", `--root=${uri.fsPath}`, ...(python ? [`--python=${python}`] : [])];
        const env = {
          ...(model && { SUREHAND_MODEL: model }),
          ...(host && { SUREHAND_HOST: host }),
        };
        return new Definition(`Surehand (${name})`, executable, args, env);
      });
    },
  };
  return [
    changed,
    lm.registerMcpServerDefinitionProvider("surehand", provider),
    server.onDidChange(() => changed.fire()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
  ];
}
