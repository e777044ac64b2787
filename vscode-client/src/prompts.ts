// Asks for what a job still lacks. Each prompt gives nothing if the user backs out.
import * as vscode from "vscode";
import type { Arguments, Outcome } from "./protocol";

export async function complete(command: string, args: Arguments): Promise<Arguments | undefined> {
  const needs = async (key: string, options: vscode.InputBoxOptions) => {
    const value = args[key] || (await input(options));
    return value ? { ...args, [key]: value } : undefined;
  };
  switch (command) {
    case "surehand.rename":
      return needs("newName", { prompt: "The new name", value: wordAtCursor() });
    case "surehand.where":
      return needs("request", { prompt: "What would the function do?" });
    case "surehand.do":
      // On a `# surehand:` comment the lightbulb has already read the request.
      return needs("request", {
        prompt: "What do you want done?",
        placeHolder: "write tests for parse_date",
      });
    case "surehand.addFeature":
      return args.request ? args : newFunction(args);
    default:
      return args;
  }
}

export async function failingTest(args: Arguments): Promise<Arguments | undefined> {
  const test = await input({
    prompt: "The failing test",
    placeHolder: "tests/test_dates.py::test_leap_day",
  });
  return test ? { ...args, test } : undefined;
}

/** The arguments that run the job again with the user's answer. */
export async function answer(outcome: Outcome): Promise<Arguments | undefined> {
  const items = outcome.answers.map(({ reason, arguments: args }, index) => ({
    label: outcome.choices[index] ?? "",
    detail: reason,
    args,
  }));
  const options = { title: "Surehand", placeHolder: outcome.summary, ignoreFocusOut: true };
  return (await vscode.window.showQuickPick(items, options))?.args;
}

async function newFunction(args: Arguments): Promise<Arguments | undefined> {
  const request = await input({
    prompt: "What should the function do?",
    placeHolder: "last_word(text) that returns the last word of a text",
  });
  if (!request) return undefined;
  const example = await input({
    prompt: "An example that must hold. Without one, nothing confirms the meaning",
    placeHolder: "last_word('red fox') == 'fox'",
  });
  if (example === undefined) return undefined;
  return { ...args, request, examples: example ? [example] : [] };
}

async function input(options: vscode.InputBoxOptions): Promise<string | undefined> {
  const typed = vscode.window.showInputBox({ title: "Surehand", ignoreFocusOut: true, ...options });
  return (await typed)?.trim();
}

function wordAtCursor(): string | undefined {
  const editor = vscode.window.activeTextEditor;
  const word = editor?.document.getWordRangeAtPosition(editor.selection.start);
  return word && editor?.document.getText(word);
}
