"""The child's entry point. It loads its folder under a name that no project's module has."""

import importlib
import os
import sys
import types

if __name__ == "__main__":
    if sys.version_info < (3, 9):  # noqa: UP036 (to say so, instead of failing on syntax)
        sys.exit("Surehand runs code on Python 3.9 or later.")
    package = sys.modules["_surehand"] = types.ModuleType("_surehand")
    package.__path__ = [os.path.dirname(os.path.abspath(__file__))]
    sys.path[:] = [path for path in sys.path if path not in package.__path__]
    importlib.import_module("_surehand.channel").serve()
