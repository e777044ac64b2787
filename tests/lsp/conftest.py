import sys

import pytest
from lsprotocol import types
from pytest_lsp import ClientServerConfig

from lsp.editing import Editor, capabilities, is_gone, until
from scripted_ollama import absent_host
from support import SUREHAND


@pytest.fixture
async def start(project):
    """Starts the real server. Whatever a test does, no process may outlive it."""
    editors = []

    async def start(
        folders=None, encoding="utf-16", creates=True, abilities=None, scoped=None, **options
    ):
        editor = Editor(project.root, encoding)
        for uri, section in (scoped or {}).items():
            editor.set_configuration(section, section="surehand", scope_uri=uri)
        await ClientServerConfig([*SUREHAND, "server"], lambda: editor).start()
        editors.append(editor)
        roots = [project.root] if folders is None else folders
        editor.initialized_as = await editor.initialize_session(
            types.InitializeParams(
                capabilities=abilities or capabilities(encoding, creates),
                workspace_folders=[types.WorkspaceFolder(r.as_uri(), r.name) for r in roots],
                initialization_options={"python": sys.executable, "host": absent_host(), **options},
            )
        )
        return editor

    yield start
    for editor in editors:
        if editor._server.returncode is None:
            children = editor.process.children(recursive=True)
            await editor.shutdown_session()
            assert editor._server.returncode == 0
            await until(lambda children=children: all(map(is_gone, children)))
        await editor.stop()


@pytest.fixture
async def editor(orders, start):
    return await start()
