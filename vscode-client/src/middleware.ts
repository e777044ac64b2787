// Where the extension steps between VS Code and the server.
import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";
import { applyAndSave } from "./edits";
import { AT_THE_CURSOR } from "./jobs";
import type { Problems } from "./problems";
import { isCancellation } from "./server";
import { serverSettings } from "./settings";

export const RUN = "surehand.client.run";

export function middleware(problems: Problems): lsp.Middleware {
  return {
    handleDiagnostics(uri, diagnostics, next) {
      problems.underlined(uri, diagnostics);
      next(uri, diagnostics);
    },

    async provideCodeActions(document, range, context, token, next) {
      const actions = (await next(document, range, context, token)) ?? [];
      if (context.only) return actions;
      for (const action of actions.filter((each) => each instanceof vscode.CodeAction)) {
        if (action.command?.command !== RUN) continue;
        // The lightbulb leaves out source actions, and review is one.
        if (action.kind?.value.startsWith("source.")) action.kind = vscode.CodeActionKind.Refactor;
        // VS Code forgets a command's arguments if it refreshes the lightbulb under an open menu.
        const { command } = action.command.arguments?.[0] ?? {};
        if (AT_THE_CURSOR.some((name) => command === `surehand.${name}`)) {
          action.command = { title: action.title, command };
        }
      }
      const asked = context.triggerKind === vscode.CodeActionTriggerKind.Invoke;
      return asked && document.languageId === "python" ? [...actions, allJobs()] : actions;
    },

    async provideRenameEdits(document, position, newName, token, next) {
      try {
        return await next(document, position, newName, token);
      } catch (error) {
        if (isCancellation(error)) throw error;
        // As a job, a refusal also lists its places, and lets the user settle each doubt.
        const at = { line: position.line, character: position.character };
        const args = { uri: document.uri.toString(), range: { start: at, end: at }, newName };
        void vscode.commands.executeCommand(RUN, { command: "surehand.rename", arguments: args });
        return new vscode.WorkspaceEdit(); // with nothing, the next extension would rename unchecked
      }
    },

    workspace: {
      configuration: ({ items }) =>
        items.map(({ scopeUri }) =>
          serverSettings(scopeUri ? vscode.Uri.parse(scopeUri) : undefined),
        ),
      handleApplyEdit: (params, next) =>
        applyAndSave(params.edit, () => next(params, new vscode.CancellationTokenSource().token)),
    },
  };
}

function allJobs(): vscode.CodeAction {
  const title = "All Surehand jobs…";
  const action = new vscode.CodeAction(title, vscode.CodeActionKind.Refactor);
  return Object.assign(action, { command: { title, command: "surehand.jobs" } });
}
