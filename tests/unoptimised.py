"""Runs a script with half the time for each compile: `python tests/unoptimised.py SCRIPT`."""

import runpy
import sys

from parsearch.compiler import compilation, machine_code


def object_file(code, level):
    return machine_code.object_file(code, 0)


if __name__ == "__main__":
    compilation.object_file = object_file
    del sys.argv[0], sys.path[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
