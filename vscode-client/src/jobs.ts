// Runs a job from its first prompt to its outcome on the screen.
import * as vscode from "vscode";
import { decide } from "./decision";
import { isSame } from "./edits";
import { type Entry, type History, isSplit, leftUnsaved, saveButton } from "./history";
import { type Buttons, note, reasonOf, SHOW_LOG, tell } from "./messages";
import { remedies } from "./models";
import { folderOf, showReport } from "./pages";
import { browseFindings } from "./places";
import type { Problems } from "./problems";
import { answer, complete } from "./prompts";
import type { Arguments, Outcome } from "./protocol";
import { isRefusal, type Server } from "./server";

const LISTS_PROBLEMS = ["review", "check"];
const ANSWERS_IN_A_LINE = [...LISTS_PROBLEMS, "fix", "write-tests", "repair", "workflow"];
const WRITES_NEW_CODE = ["add", "move", "workflow", "write-tests"];
const MESSAGE_CHARACTERS = 420;

/** A job as the user asked for it. */
export interface Call {
  command: string;
  args: Arguments;
}

export class Jobs {
  constructor(
    private readonly server: Server,
    private readonly problems: Problems,
    private readonly history: History,
  ) {}

  async run(command: string, given: Arguments | undefined, ask: string[] = []): Promise<void> {
    try {
      if (!given || !(await this.server.ensureRunning())) return;
      await this.server.reportUnmodified(given.uri);
      const args = await complete(this.server, command, given, ask);
      if (args) await this.execute({ command, args });
    } catch (error) {
      if (isRefusal(error)) tell("warning", reasonOf(error));
      else tell("error", `Surehand: ${reasonOf(error)}`, SHOW_LOG);
    }
  }

  private async execute(call: Call): Promise<void> {
    let outcome = await this.server.execute(call.command, { ...call.args, dryRun: true });
    if (outcome?.status === "proposed") {
      if (outcome.preview && !(await decide(outcome))) return note("Rejected. Nothing changed.");
      outcome = await this.server.execute("surehand.apply", { proposal: outcome.proposal });
    }
    if (!outcome) return note("Cancelled. Nothing changed.");
    const entry = outcome.status === "changed" ? this.history.latest : undefined;
    if (entry) await this.applied(outcome, entry);
    else await this.conclude(outcome, call);
  }

  /** Shows an outcome that edited nothing, or puts its question. */
  async conclude(outcome: Outcome, call: Call): Promise<void> {
    const { status, job } = outcome;
    const isListed = [...LISTS_PROBLEMS, "references"].includes(job) || outcome.doubts;
    this.problems.showOnce(isListed ? undefined : outcome);
    if (outcome.choices.length && ["question", "refused"].includes(status)) {
      await this.ask(outcome, call.args.uri);
    } else if (status === "failed") {
      const problem = (await this.server.status())?.problem;
      const lacksModel = problem && /ollama|model/i.test(outcome.summary);
      const retry = this.retries(outcome, call);
      tell("error", message(outcome), { ...retry, ...(lacksModel ? remedies(problem) : SHOW_LOG) });
    } else if (status !== "answered") {
      tell("warning", message(outcome), { ...this.retries(outcome, call), ...details(outcome) });
    } else if (job === "references" && outcome.findings.length) {
      if (outcome.unchecked.length) tell("warning", message(outcome), details(outcome));
      await browseFindings(outcome);
    } else if (LISTS_PROBLEMS.includes(job) && outcome.findings.length) {
      await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
      if (outcome.unchecked.length) tell("warning", message(outcome), details(outcome));
      else note(message(outcome));
    } else if (ANSWERS_IN_A_LINE.includes(job)) {
      tell(outcome.unchecked.length ? "warning" : "info", message(outcome), details(outcome));
    } else {
      await showReport(outcome);
    }
  }

  /** Tells of an edit that is now in the editor. */
  async applied(outcome: Outcome, entry: Entry): Promise<void> {
    this.problems.showOnce(outcome);
    if (WRITES_NEW_CODE.includes(outcome.job)) await revealNewCode(entry);
    const level = outcome.unchecked.length || isSplit(entry) ? "warning" : "info";
    const undo = { Undo: () => this.history.undo(entry) };
    const ask = () => this.ask(outcome, outcome.root ?? undefined);
    const next: Buttons = outcome.choices.length ? { "Next…": ask } : {};
    const buttons = { ...saveButton(entry), ...undo, ...next, ...details(outcome) };
    tell(level, message(outcome, leftUnsaved(entry)), buttons);
  }

  private async ask(outcome: Outcome, uri: string | undefined): Promise<void> {
    const chosen = await answer(outcome);
    if (!chosen) return note("Cancelled. Nothing changed.");
    await this.execute({ command: outcome.command, args: { uri, ...chosen } });
  }

  private retries({ summary, options }: Outcome, { command, args }: Call): Buttons {
    const buttons: Buttons = {};
    if (summary.includes("Run the job again")) buttons["Run Again"] = () => this.run(command, args);
    for (const key of options) {
      buttons[`Set “${key}”`] = () => this.run(command, { ...args, [key]: undefined }, [key]);
    }
    return buttons;
  }
}

/** The summary's first line, then what the user must not miss, then as much more as fits. */
function message(outcome: Outcome, unsaved = ""): string {
  const [first, ...rest] = outcome.summary.split("\n");
  const unchecked = outcome.unchecked.map(({ name, reason }) => `Not checked: ${name}: ${reason}`);
  const folder = (vscode.workspace.workspaceFolders?.length ?? 0) > 1 && folderOf(outcome);
  const more = [...unchecked, ...rest].map((line) => line.trim().replace(/(?<=[\w)`])$/, "."));
  const tail = more.join(" ");
  const shown = tail.length > MESSAGE_CHARACTERS ? `${tail.slice(0, MESSAGE_CHARACTERS)}…` : tail;
  return [folder && `${folder}:`, first, unsaved, shown].filter(Boolean).join(" ");
}

function details(outcome: Outcome): Buttons {
  const { checks, unchecked, summary } = outcome;
  const hasMore = checks.length || unchecked.length || summary.includes("\n");
  return hasMore ? { Details: () => showReport(outcome) } : {};
}

/** New code is there to be read, also when it joins a file that was in the background. */
async function revealNewCode({ files }: Entry): Promise<void> {
  const growth = ({ before, after }: (typeof files)[number]) =>
    (after.text ?? "").split("\n").length - (before.text ?? "").split("\n").length;
  const [most] = files.filter((file) => growth(file) > 1).sort((a, b) => growth(b) - growth(a));
  const uri = most?.after.uri;
  if (!uri || vscode.window.visibleTextEditors.some((each) => isSame(each.document.uri, uri))) {
    return;
  }
  const line = most.edits.at(-1)?.range.start.line ?? 0;
  const selection = new vscode.Range(line, 0, line, 0);
  await vscode.window.showTextDocument(uri, { preview: false, selection });
}
