"""python -m tests.benchmarks [peers|waits|classroom|release CLONE|tables FOLDER [MODEL]]."""

import sys
from importlib import import_module

import_module(f"tests.benchmarks.{(*sys.argv[1:2], 'peers')[0]}").main(*sys.argv[2:])
