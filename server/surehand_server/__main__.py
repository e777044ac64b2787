import sys

from surehand_server.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
