"""The ``skmeta`` command. Its modules import the library only once the arguments are parsed."""

from skmeta.cli._main import main

__all__ = ["main"]
