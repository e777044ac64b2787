// Where the extension steps between VS Code and the server.
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { type FileEdit, fileEdits } from "./edits";
import type { History } from "./history";
import type { Jobs } from "./jobs";
import type { Problems } from "./problems";
import { answer } from "./prompts";
import type { Findings, Outcome } from "./protocol";
import { type Hooks, isCancellation } from "./server";
import { serverSettings } from "./settings";

export const RUN = "surehand.client.run";

export function hooks(problems: Problems, history: History, jobs: Jobs): Hooks {
  // The server tells of a rename's outcome just before it answers the request.
  let announced: Outcome | undefined;
  const take = () => {
    const outcome = announced;
    announced = undefined;
    return outcome;
  };
  const expect = (outcome: Outcome, files: FileEdit[]) =>
    history.expect(files, (entry) => jobs.applied(outcome, entry));

  const middleware: lsp.Middleware = {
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
        // The palette's command needs none, since it works at the cursor.
        const call = action.command.arguments?.[0];
        const command = call.arguments.variable ? "surehand.extractVariable" : call.command;
        if (!call.arguments.request) action.command = { title: action.title, command };
      }
      const asked = context.triggerKind === vscode.CodeActionTriggerKind.Invoke;
      return asked && document.languageId === "python" ? [...actions, allJobs()] : actions;
    },

    async provideRenameEdits(document, position, newName, token, next) {
      try {
        const edit = await next(document, position, newName, token);
        const outcome = take();
        if (edit && outcome?.edit) expect(outcome, await fileEdits(outcome.edit));
        return edit;
      } catch (error) {
        if (isCancellation(error)) throw error;
        const at = { line: position.line, character: position.character };
        const args = { uri: document.uri.toString(), range: { start: at, end: at }, newName };
        const [outcome, command] = [take(), "surehand.rename"];
        void (outcome ? jobs.conclude(outcome, { command, args }) : jobs.run(command, args));
        return new vscode.WorkspaceEdit(); // with nothing, the next extension would rename unchecked
      }
    },

    workspace: {
      configuration: ({ items }) =>
        items.map(({ scopeUri }) =>
          serverSettings(scopeUri ? vscode.Uri.parse(scopeUri) : undefined),
        ),

      handleApplyEdit: async ({ edit }) => ({
        applied: await history.apply(await fileEdits(edit)),
      }),

      async willRenameFiles(event, next) {
        if (history.isWriting) return undefined;
        const edit = await next(event);
        const outcome = take();
        if (outcome?.edit) expect(outcome, withMoves(await fileEdits(outcome.edit), event.files));
        else if (outcome) void jobs.conclude(outcome, { command: outcome.command, args: {} });
        return edit;
      },
    },
  };

  const listen = (client: lsp.LanguageClient) => {
    client.onNotification("surehand/findings", (listed: Findings) => problems.show(listed));
    client.onNotification("surehand/outcome", (outcome: Outcome) => {
      announced = outcome;
    });
    client.onRequest("surehand/ask", async (outcome: Outcome) => (await answer(outcome)) ?? null);
    client.onDidChangeState(({ newState }) => newState === lsp.State.Stopped && problems.clear());
  };
  return { middleware, listen };
}

/** The edit as it is once the Explorer has moved the files, the moves included. */
function withMoves(files: FileEdit[], moves: vscode.FileWillRenameEvent["files"]): FileEdit[] {
  const rest: FileEdit[] = [];
  for (const { oldUri, newUri } of moves) {
    const isInside = ({ before }: FileEdit) => `${before.uri?.path}/`.startsWith(`${oldUri.path}/`);
    const moved = files.filter(isInside);
    const isFile = moved[0]?.before.uri?.path === oldUri.path;
    if (!isFile) rest.push({ before: { uri: oldUri }, after: { uri: newUri }, edits: [] });
    for (const file of moved) {
      const path = newUri.path + file.before.uri?.path.slice(oldUri.path.length);
      file.after = { ...file.after, uri: newUri.with({ path }) };
      file.movesWithFolder = !isFile;
    }
  }
  return [...rest, ...files];
}

function allJobs(): vscode.CodeAction {
  const title = "All Surehand jobs…";
  const action = new vscode.CodeAction(title, vscode.CodeActionKind.Refactor);
  return Object.assign(action, { command: { title, command: "surehand.jobs" } });
}
