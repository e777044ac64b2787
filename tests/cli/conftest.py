import json

import pytest

from scripted_ollama import absent_host
from surehand_server.cli import main
from surehand_server.cli.interrupts import interrupts


@pytest.fixture
def surehand(project, monkeypatch, capsys):
    """The command line in this process, where a test can make the disk fail."""
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("OLLAMA_HOST", absent_host())
    monkeypatch.setattr(interrupts, "listen", lambda: None)
    monkeypatch.setattr(main, "collect_rarely", lambda: None)

    class Run:
        def __init__(self, *arguments):
            try:
                self.status = main.main(list(arguments))
            except SystemExit as stop:
                self.status = stop.code
            self.out, self.err = capsys.readouterr()

        @property
        def json(self):
            return json.loads(self.out)

    return Run
