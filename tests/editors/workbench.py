"""VS Code in a browser, as a user works it: keys, clicks, and what is on the screen."""

import contextlib
import os
import re
import time
from pathlib import Path

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

PATIENCE = 60
expect.set_options(timeout=PATIENCE * 1000)


class Workbench:
    def __init__(self, page):
        self.page = page
        self.press = page.keyboard.press
        page.set_default_timeout(PATIENCE * 1000)
        expect(page.locator(".explorer-folders-view .monaco-list-row").first).to_be_visible()

    def _visible(self, selector, text=None):
        return self.page.locator(selector, has_text=text).locator("visible=true").first

    def see(self, selector, text=None):
        found = self._visible(selector, text)
        expect(found).to_be_visible()
        return found

    def shows(self, count, selector, text=None):
        """Waits, since the screen follows the disk a moment later."""
        found = self.page.locator(selector, has_text=text).locator("visible=true")
        expect(found).to_have_count(count)

    def gone(self, selector, text=None):
        self.shows(0, selector, text)

    def code(self, text):
        return self.see(".view-line", re.compile(r"\s".join(map(re.escape, text.split(" ")))))

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(50)

    def choose(self, text):
        self.see(".quick-input-list .monaco-list-row", text).click()

    def _palette_picks(self, typed, row):
        """The palette closes if a page that is still opening takes the focus."""
        self.press("F1")
        with contextlib.suppress(PlaywrightTimeout):
            self._visible(".quick-input-box input").fill(typed, timeout=10_000)
            self._visible(".quick-input-list .monaco-list-row", row).click(timeout=10_000)
            return True

    def command(self, title):
        self.until(lambda: self._palette_picks(f">{title}", title))

    def open(self, path, line=1, column=1):
        self.until(lambda: self._palette_picks(f"{path}:{line}:{column}", Path(path).name))
        self.see(".tab.active", Path(path).name)
        self.see(".statusbar-item", f"Ln {line}, Col {column}")

    def ready(self):
        self.see(".statusbar-item", re.compile(r"Surehand: (scripted|no model)"))

    def reload(self):
        """The command saves the open tabs first. The browser's own reload may lose them."""
        with self.page.expect_navigation(wait_until="commit"):
            self.command("Developer: Reload Window")
        self.ready()

    def answer(self, prompt, text):
        self.see(".quick-input-message", prompt)
        self.see(".quick-input-box input").fill(text)
        self.press("Enter")

    def _lightbulb_offers(self, title, at):
        """VS Code drops the keystroke if a new file's diagnostics arrive meanwhile."""
        self.press("Escape")
        if at:  # Escape leaves a notebook's cell
            at.click(force=True)
        self.press("Control+.")
        with contextlib.suppress(AssertionError):
            row = self.page.locator(".action-widget .monaco-list-row", has_text=title).first
            expect(row).to_be_visible(timeout=3000)
            return True

    def lightbulb(self, title, picture=None, at=None):
        self.until(lambda: self._lightbulb_offers(title, at))
        focused = self.page.locator(".action-widget .monaco-list-row.focused")
        for _ in range(self.page.locator(".action-widget .monaco-list-row").count()):
            if title not in focused.inner_text():
                self.press("ArrowDown")
        if picture:
            self.picture(picture)
        self.press("Enter")

    def message(self, text):
        return self.see(".notification-list-item", text)

    def button(self, text, label):
        self.message(text).get_by_role("button", name=label, exact=True).click()

    def problems(self):
        """The line of each entry in the Problems panel."""
        places = self.page.locator(".markers-panel .marker-line").all_inner_texts()
        return sorted(int(re.search(r"\d+", each)[0]) for each in places)

    def dismiss(self):
        self.command("Notifications: Clear All Notifications")

    def rename(self, new):
        self.press("F2")
        self.see(".rename-box input").fill(new)
        self.press("Enter")

    def confirm(self, label):
        self.see(".monaco-dialog-box .monaco-button", label).click()

    def picture(self, name):
        if folder := os.environ.get("SUREHAND_SCREENSHOTS"):
            self.page.mouse.move(0, 0)  # away from what shows a tooltip
            self.page.wait_for_timeout(700)  # for animations and syntax colours
            self.page.screenshot(path=Path(folder, f"vscode-{name}.png"))
