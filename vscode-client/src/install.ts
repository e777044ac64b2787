// Installs the wheel that the extension carries into an environment of the extension's own.
import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import * as path from "node:path";
import { promisify } from "node:util";
import type * as vscode from "vscode";
import { inEnvironment, interpreter, onPath } from "./locate";

const PYTHONS = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
const IS_RECENT = "import sys; sys.exit(sys.version_info < (3, 11))";

export class BundledServer {
  private readonly storage: string;
  private readonly prefix: string;
  private readonly wheel: string;
  /** Written last, so that half an install, or an older release's, is never started. */
  private readonly receipt: string;

  constructor(
    context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    const dist = context.asAbsolutePath("dist");
    const wheel = readdirSync(dist).find((name) => name.endsWith(".whl")) ?? "surehand.whl";
    this.storage = context.globalStorageUri.fsPath;
    this.prefix = path.join(this.storage, "server");
    this.wheel = path.join(dist, wheel);
    this.receipt = path.join(this.prefix, `${wheel}.installed`);
  }

  get executable(): string | undefined {
    return existsSync(this.receipt) ? inEnvironment(this.prefix, "surehand") : undefined;
  }

  async install(signal: AbortSignal): Promise<void> {
    await mkdir(this.storage, { recursive: true });
    await rm(this.prefix, { recursive: true, force: true });
    const python = inEnvironment(this.prefix, "python");
    const uv = onPath("uv");
    if (uv) {
      await this.run(signal, uv, "venv", "--python", ">=3.11", this.prefix);
      await this.run(signal, uv, "pip", "install", "--python", python, this.wheel);
    } else {
      await this.run(signal, await this.recentPython(signal), "-I", "-m", "venv", this.prefix);
      await this.run(signal, python, "-I", "-m", "pip", "install", this.wheel);
    }
    await writeFile(this.receipt, "");
  }

  private async recentPython(signal: AbortSignal): Promise<string> {
    for (const python of [...PYTHONS.map(onPath), interpreter()]) {
      try {
        if (!python) continue;
        await this.run(signal, python, "-I", "-c", IS_RECENT);
        return python;
      } catch {
        signal.throwIfAborted();
      }
    }
    throw new Error("It needs Python 3.11 or later, or uv, on PATH.");
  }

  private async run(signal: AbortSignal, program: string, ...args: string[]): Promise<void> {
    this.log.info([program, ...args].join(" "));
    const running = promisify(execFile)(program, args, { cwd: this.storage, signal });
    running.child.stdout?.on("data", (text) => this.log.info(text));
    running.child.stderr?.on("data", (text) => this.log.info(text));
    await running;
  }
}
