"""These tests are for Windows alone. `.ci/wine` runs them, with their projects on drive D:."""

import sys

collect_ignore_glob = [] if sys.platform == "win32" else ["test_*.py"]
