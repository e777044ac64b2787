// Runs a job from its first prompt to its outcome on the screen.
import * as vscode from "vscode";
import { decide } from "./decision";
import { type Buttons, reasonOf, SHOW_LOG, tell } from "./messages";
import { remedies } from "./models";
import { showReport } from "./pages";
import type { Problems } from "./problems";
import { answer, complete } from "./prompts";
import { type Arguments, commandOf, type Outcome } from "./protocol";
import type { Server } from "./server";

export const AT_THE_CURSOR = ["review", "fix", "rename", "writeTests", "explain", "repair"];
const MAY_ASK_A_MODEL = ["surehand.addFeature", "surehand.repair", "surehand.do"];
const ANSWERS_IN_A_LINE = ["review", "fix", "write-tests", "repair", "workflow"];

export class Jobs {
  constructor(
    private readonly server: Server,
    private readonly problems: Problems,
  ) {}

  async run(command: string, given: Arguments | undefined): Promise<void> {
    try {
      if (!given || !(await this.server.ensureRunning())) return;
      const args = await complete(command, given);
      if (args) await this.execute(command, args);
    } catch (error) {
      tell("error", `Surehand: ${reasonOf(error)}`, SHOW_LOG);
    }
  }

  private async execute(command: string, args: Arguments): Promise<void> {
    const dryRun = MAY_ASK_A_MODEL.includes(command);
    let outcome = await this.server.execute(command, dryRun ? { ...args, dryRun } : args);
    if (outcome?.status === "proposed") {
      const isMechanical = !outcome.model_calls && outcome.job !== "repair";
      if (!isMechanical && !(await decide(outcome))) return note("Rejected. Nothing changed.");
      outcome = await this.server.execute("surehand.apply", { proposal: outcome.proposal });
    }
    if (!outcome) return note("Cancelled. Nothing changed.");
    if (outcome.findings.length || outcome.job === "review") this.problems.show(outcome);
    if (outcome.choices.length && ["question", "refused"].includes(outcome.status)) {
      // A quick pick has room for one line, and the places in doubt need more.
      if (outcome.status === "refused" || outcome.summary.length > 90) await showReport(outcome);
      const chosen = await answer(outcome);
      if (chosen) await this.execute(commandOf(outcome.job), { uri: args.uri, ...chosen });
    } else {
      await this.show(outcome, dryRun);
    }
  }

  private async show(outcome: Outcome, mayNeedModel: boolean): Promise<void> {
    const { status, summary, job } = outcome;
    const details: Buttons =
      outcome.checks.length || summary.includes("\n") ? { Details: () => showReport(outcome) } : {};
    if (status === "failed") {
      const model = mayNeedModel ? await this.server.status() : undefined;
      tell("error", summary, model?.problem ? remedies(model.problem) : SHOW_LOG);
    } else if (status === "refused" || status === "question") {
      tell("warning", summary, details);
    } else if (job === "review" && outcome.findings.length) {
      await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
      note(summary);
    } else if (status === "changed" || ANSWERS_IN_A_LINE.includes(job)) {
      tell("info", summary, details);
    } else {
      await showReport(outcome);
    }
  }
}

function note(text: string): void {
  vscode.window.setStatusBarMessage(text, 8000);
}
