// Notifications whose buttons do something.
import * as vscode from "vscode";

export type Buttons = Record<string, () => unknown>;

const SHOW = {
  info: vscode.window.showInformationMessage,
  warning: vscode.window.showWarningMessage,
  error: vscode.window.showErrorMessage,
};

/** Returns at once: nobody has to answer a notification. */
export function tell(level: keyof typeof SHOW, text: string, buttons: Buttons = {}): void {
  void SHOW[level](plain(text), ...Object.keys(buttons)).then(
    (pressed) => pressed && buttons[pressed]?.(),
  );
}

/** A notification turns `[text](command:...)` into a link, and our messages quote project text. */
export function plain(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** A passing word in the status bar. */
export function note(text: string): void {
  vscode.window.setStatusBarMessage(text, 8000);
}

export function command(name: string, ...args: unknown[]): () => unknown {
  return () => vscode.commands.executeCommand(name, ...args);
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export const SHOW_LOG: Buttons = { "Show Log": command("surehand.showLog") };
