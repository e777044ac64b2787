// Installs the wheel that the extension carries into an environment of the extension's own.
import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import * as path from "node:path";
import { promisify } from "node:util";
import type * as vscode from "vscode";
import { inEnvironment, interpreter, onPath, pythonsOnPath } from "./locate";

const OLDEST_MINOR = 11;
// A Python that is a pre-release, or that cannot make an environment with pip, is passed over.
const PRINT_MINOR =
  "import ensurepip, sys; v = sys.version_info; print(v[1] * (v[0] == 3 and v[3] == 'final'))";
const NO_NETWORK =
  /connect|network|resolution|timed out|proxy|dns|certificate|from versions: none|failed to fetch/i;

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
    const [uv, newest] = [onPath("uv"), await this.newestPython(signal)];
    if (uv) {
      await this.run(signal, uv, "venv", "--python", newest ?? `>=3.${OLDEST_MINOR}`, this.prefix);
      await this.run(signal, uv, "pip", "install", "--python", python, this.wheel);
    } else if (newest) {
      await this.run(signal, newest, "-I", "-m", "venv", this.prefix);
      await this.run(signal, python, "-I", "-m", "pip", "install", "--retries=1", this.wheel);
    } else {
      throw new Error(`It needs uv, or Python 3.${OLDEST_MINOR} or later with venv, on PATH.`);
    }
    await writeFile(this.receipt, "");
  }

  /** The newest reads the newest syntax quickly. */
  private async newestPython(signal: AbortSignal): Promise<string | undefined> {
    const pythons = [...new Set([...pythonsOnPath(), interpreter() ?? []].flat())];
    const minors = await Promise.all(
      pythons.map((each) => this.run(signal, each, "-I", "-c", PRINT_MINOR).then(Number, () => 0)),
    );
    signal.throwIfAborted();
    return pythons[minors.indexOf(Math.max(OLDEST_MINOR, ...minors))];
  }

  /** The program's own output goes to the log. An error says only what the user can act on. */
  private async run(signal: AbortSignal, program: string, ...args: string[]): Promise<string> {
    this.log.info([program, ...args].join(" "));
    const running = promisify(execFile)(program, args, { cwd: this.storage, signal });
    running.child.stdout?.on("data", (text) => this.log.info(text));
    running.child.stderr?.on("data", (text) => this.log.info(text));
    try {
      return (await running).stdout;
    } catch (error) {
      throw new Error(
        NO_NETWORK.test((error as { stderr?: string }).stderr ?? "")
          ? "Its dependencies could not be downloaded. Check your network or proxy."
          : `${path.basename(program)} failed, and the log says why.`,
      );
    }
  }
}
