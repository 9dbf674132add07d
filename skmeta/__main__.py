"""Run the command line as ``python -m skmeta``."""

import sys

from skmeta.cli import main

if __name__ == "__main__":
    sys.exit(main())
