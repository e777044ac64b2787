// Starts, stops and talks to the language server.
import { randomUUID } from "node:crypto";
import { homedir } from "node:os";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { CELL } from "./edits";
import { BundledServer } from "./install";
import { findServer, MissingServer } from "./locate";
import { command, plain, reasonOf, SHOW_LOG, tell } from "./messages";
import type { Arguments, Outcome, Status } from "./protocol";
import { firstFolder, serverSettings } from "./settings";

const QUIET_MILLISECONDS = 400; // a job that ends sooner shows no progress

/** How the rest of the extension takes part in each connection. */
export interface Hooks {
  middleware: lsp.Middleware;
  listen(client: lsp.LanguageClient): void;
}

// This tells the server that we handle its `surehand/...` messages.
const OUR_MESSAGES: lsp.StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { ...capabilities.experimental, surehand: true };
  },
  initialize() {},
  getState: () => ({ kind: "static" }),
  clear() {},
};

class Client extends lsp.LanguageClient {
  /** The extension registers the server's commands itself, with prompts in front of them. */
  override registerFeature(feature: lsp.StaticFeature | lsp.DynamicFeature<unknown>): void {
    const method = "registrationType" in feature && feature.registrationType.method;
    if (method !== lsp.ExecuteCommandRequest.method) super.registerFeature(feature);
  }
}

export class Server {
  private client: Client | undefined;
  private executable: string | undefined;
  private starting = Promise.resolve();
  private readonly bundled: BundledServer;
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly answered = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  readonly onDidRunJob = this.answered.event;
  /** False until a Python file or a command calls for the server. */
  isNeeded = false;

  constructor(
    context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
    private readonly hooks: () => Hooks,
  ) {
    this.bundled = new BundledServer(context, log);
  }

  /** Restarts queue up, so that there is never a second server. */
  restart(): Promise<void> {
    this.isNeeded = true;
    this.starting = this.starting.then(() => this.start()).catch(explainFailedStart);
    return this.starting.then(() => this.changed.fire());
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = this.executable = undefined;
    await client?.dispose().catch((error) => this.log.warn(reasonOf(error)));
  }

  /** A restart is needed only if the settings now lead to another executable. */
  async settingsChanged(): Promise<void> {
    await this.starting;
    if (this.isNeeded && this.wanted() !== this.executable) return this.restart();
    const settings = null; // so the server asks for each folder's
    await this.client?.sendNotification(lsp.DidChangeConfigurationNotification.type, { settings });
    this.changed.fire();
  }

  async install(): Promise<void> {
    const abort = new AbortController();
    try {
      await this.stop();
      await withCancel("Installing the Surehand server", (_, token) => {
        token.onCancellationRequested(() => abort.abort());
        return this.bundled.install(abort.signal);
      });
    } catch (error) {
      this.log.error(reasonOf(error));
      const reason = `The Surehand server could not be installed. ${reasonOf(error)}`;
      const buttons = { Retry: () => this.install(), ...SHOW_LOG };
      if (!abort.signal.aborted) return tell("error", reason, buttons);
    }
    await this.restart();
  }

  /** Tries once more to start the server if need be, which tells the user what is wrong. */
  async ensureRunning(): Promise<boolean> {
    await this.starting;
    if (!this.client?.isRunning()) await this.restart();
    return this.client?.isRunning() ?? false;
  }

  async status(): Promise<Status | undefined> {
    await this.starting;
    if (!this.client?.isRunning()) return undefined;
    const uri = vscode.window.activeTextEditor?.document.uri.toString();
    return this.request<Status>("surehand/status", { uri }).catch(() => undefined);
  }

  async request<Result>(method: string, params: object): Promise<Result> {
    if (!this.client) throw new Error("The Surehand server is not running.");
    return this.client.sendRequest<Result>(method, params);
  }

  /** VS Code keeps a deleted file's text, and no job should take that for a part of the project. */
  async reportUnmodified(except: string | undefined): Promise<void> {
    const clean = vscode.workspace.textDocuments.filter((document) => !document.isDirty);
    const uris = clean.map((document) => document.uri.toString()).filter((uri) => uri !== except);
    await this.client?.sendNotification("surehand/unmodified", { uris });
  }

  /** Runs a command, with progress and a Cancel button. Gives nothing if it was cancelled. */
  async execute(name: string, args: Arguments): Promise<Outcome | undefined> {
    const client = this.client;
    if (!client) throw new Error("The Surehand server is not running.");
    const workDoneToken = randomUUID();
    const cancel = new vscode.CancellationTokenSource();
    let message = "Working…";
    let show = () => {};
    const listener = client.onProgress(lsp.WorkDoneProgress.type, workDoneToken, (step) => {
      message = plain(step.message ?? ("title" in step ? step.title : message));
      show();
    });
    const params = { command: name, arguments: [args], workDoneToken };
    const reply = client.sendRequest(lsp.ExecuteCommandRequest.type, params, cancel.token);
    const timer = setTimeout(withCancel, QUIET_MILLISECONDS, "Surehand", (progress, token) => {
      token.onCancellationRequested(() => cancel.cancel());
      show = () => progress.report({ message });
      show();
      return Promise.allSettled([reply]);
    });
    try {
      return await reply;
    } catch (error) {
      if (!isCancellation(error)) throw error;
      return undefined;
    } finally {
      clearTimeout(timer);
      listener.dispose();
      this.answered.fire();
    }
  }

  wanted(): string | undefined {
    try {
      return findServer(this.bundled.executable);
    } catch {
      return undefined;
    }
  }

  private async start(): Promise<void> {
    await this.stop();
    this.executable = findServer(this.bundled.executable);
    this.log.info(`Starting ${this.executable}`);
    const run = { command: this.executable, args: ["server"], options: { cwd: homedir() } };
    const { middleware, listen } = this.hooks();
    this.client = new Client("surehand", "Surehand", run, {
      // Any text can be repaired, and a job must see an unsaved pyproject.toml too.
      documentSelector: [
        { scheme: "file" },
        { scheme: "untitled" },
        { scheme: CELL, language: "python" },
      ],
      outputChannel: this.log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      middleware,
      initializationOptions: () => ({
        ...serverSettings(firstFolder()),
        trusted: vscode.workspace.isTrusted,
        clientPrompts: true,
      }),
    });
    this.client.registerFeature(OUR_MESSAGES);
    listen(this.client);
    this.client.onDidChangeState(() => this.changed.fire());
    await this.client.start();
  }
}

export function isCancellation(error: unknown): boolean {
  return (
    error instanceof vscode.CancellationError ||
    (error instanceof lsp.ResponseError && error.code === lsp.LSPErrorCodes.RequestCancelled)
  );
}

export function isRefusal(error: unknown): boolean {
  return error instanceof lsp.ResponseError && error.code === lsp.LSPErrorCodes.RequestFailed;
}

function withCancel(
  title: string,
  task: (
    progress: vscode.Progress<{ message: string }>,
    token: vscode.CancellationToken,
  ) => Promise<unknown>,
) {
  const location = vscode.ProgressLocation.Notification;
  return vscode.window.withProgress({ location, title, cancellable: true }, task);
}

function explainFailedStart(error: unknown): void {
  const locate = { "Set Its Path": command("workbench.action.openSettings", "surehand.path") };
  if (!(error instanceof MissingServer)) {
    tell("error", `The Surehand server did not start: ${reasonOf(error)}`, {
      ...SHOW_LOG,
      ...locate,
    });
  } else if (vscode.workspace.getConfiguration("surehand").get("path")) {
    tell("error", error.message, locate);
  } else {
    tell("warning", error.message, { Install: command("surehand.installServer"), ...locate });
  }
}
