"""Runs pytest, or a script, in the box. Arguments that are not listed here are passed on to it."""

import argparse
import os
import shutil
import sys
from pathlib import Path

from conformance.box import sealed
from conformance.install import install_all


def existing(name):
    if not Path(name).exists():
        raise argparse.ArgumentTypeError(f"{name} does not exist")
    return Path(name).resolve()


def main():
    parser = argparse.ArgumentParser("conformance", description=__doc__, allow_abbrev=False)
    parser.add_argument("--see", action="append", default=[], type=existing, metavar="FOLDER")
    parser.add_argument("--run", type=existing, metavar="SCRIPT")
    given, passed_on = parser.parse_known_args()
    if given.run:
        # -P, or a script's neighbours would hide modules of the same name.
        command, seen = ["-P", given.run], [*given.see, given.run]
    else:
        command = ["-m", "pytest", "-p", "no:cacheprovider", "-o", "testpaths=tests/conformance"]
        seen = given.see
    words = sealed([sys.executable, *command, *passed_on], install_all(), seen)
    # Bubblewrap's own environment can be read from inside, through /proc.
    os.execve(shutil.which("bwrap") or sys.exit("Install bubblewrap first."), words, {})


main()
