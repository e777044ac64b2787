// Asks for what a job still lacks. Each prompt gives nothing if the user backs out.
import * as vscode from "vscode";
import { withDiff } from "./decision";
import { showReport } from "./pages";
import { settleDoubts } from "./places";
import type { Arguments, Outcome, Prepared } from "./protocol";
import type { Server } from "./server";

const PLACEHOLDER_CHARACTERS = 90;

/** The server knows the questions. `ask` names options to ask for as well. */
export async function complete(
  server: Server,
  command: string,
  given: Arguments,
  ask: string[],
): Promise<Arguments | undefined> {
  const params = { command, arguments: given, ask };
  const { arguments: args, prompt } = await server.request<Prepared>("surehand/prepare", params);
  if (!prompt) return args;
  const end = prompt.value.length;
  const typed = await vscode.window.showInputBox({
    title: "Surehand",
    ignoreFocusOut: true,
    prompt: prompt.prompt,
    placeHolder: prompt.placeholder,
    value: prompt.value,
    valueSelection: prompt.key === "newName" ? undefined : [end, end],
  });
  if (typed === undefined || !(typed.trim() || prompt.optional)) return undefined;
  return complete(server, command, { ...args, [prompt.key]: typed.trim() }, ask);
}

/** The arguments that run the job again with the user's answer. */
export async function answer(outcome: Outcome): Promise<Arguments | undefined> {
  const isApplied = ["changed", "proposed"].includes(outcome.status); // so these are next steps
  const hasDraft = outcome.edit && !isApplied;
  if (outcome.doubts) return settleDoubts(outcome, outcome.doubts);
  const choose = async () => {
    // A quick pick has room for one line.
    const isLong = outcome.summary.length > PLACEHOLDER_CHARACTERS || outcome.unchecked.length;
    if (!isApplied && (isLong || outcome.status === "refused" || hasDraft))
      await showReport(outcome);
    const items = outcome.answers.map(({ reason, arguments: args }, index) => ({
      label: outcome.choices[index] ?? "",
      detail: reason,
      args,
    }));
    const options = { title: "Surehand", placeHolder: outcome.summary, ignoreFocusOut: true };
    return (await vscode.window.showQuickPick(items, options))?.args;
  };
  return hasDraft ? withDiff(outcome, choose) : choose();
}
