"""The command line's options."""

import argparse
from typing import NoReturn

from uqcore import MEASURES, MODELS

LOOPBACK = ("127.0.0.1", "localhost")
_ABOUT = {
    "score": "Write each row with its prediction and uncertainties, as CSV.",
    "report": "Write a report as one HTML file.",
    "rejection": "Repeat the talk's experiment: a forest against DropConnect, on any table.",
    "scoreboard": "Mark every model against the truth of toy worlds.",
}
_FILE = "CSV, text, Excel, Parquet or ARFF"
_TARGET = "the column to predict (default: a guess)"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"uq-explorer: {message}; see {self.prog} --help\n")


def parse(arguments: list[str]) -> argparse.Namespace:
    """``command`` in the result is "serve" unless the first argument names another."""
    if not arguments or arguments[0] not in _ABOUT:
        return _serving().parse_args(arguments, argparse.Namespace(command="serve"))
    command, *rest = arguments
    parser = _Parser(prog=f"uq-explorer {command}", description=_ABOUT[command])
    add = parser.add_argument
    if command == "scoreboard":
        add("worlds", nargs="*", metavar="WORLD", help="default: eight worlds with classes")
    else:
        _table_options(parser)
    if command == "score":
        add("--predict", metavar="NEW", help="score these rows; by default FILE's, out-of-fold")
        add("-o", "--output", metavar="OUT.csv", help="default: standard output")
    elif command != "scoreboard":
        add("-o", "--output", metavar="OUT.html", required=command == "report")
    if command == "report":
        add("--include-rows", action="store_true", help="draw and list individual rows")
    if command in ("score", "report"):
        add("--model", choices=MODELS, metavar="NAME", help=", ".join(MODELS))
        add("--measure", choices=MEASURES, metavar="NAME", help=", ".join(MEASURES))
        add("--members", type=int, metavar="N")
        add("--weighting", choices=("equal", "likelihood"))
    return parser.parse_args(rest, argparse.Namespace(command=command))


def _serving() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="uq-explorer",
        description="Open the app, on FILE if one is given.",
        epilog="other commands:\n"
        + "\n".join(f"  {name:12}{text}" for name, text in _ABOUT.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("file", metavar="FILE", nargs="?", help=_FILE)
    add("--target", metavar="COL", help=_TARGET)
    add("--port", type=int, metavar="N", help="default: 8501, or the next that is free")
    add("--host", default=LOOPBACK[0], metavar="H", help="default: this computer only")
    add("--no-browser", action="store_true")
    return parser


def _table_options(parser: argparse.ArgumentParser) -> None:
    add, either = parser.add_argument, argparse.BooleanOptionalAction
    add("file", metavar="FILE", help=_FILE)
    add("--target", metavar="COL", help=_TARGET)
    add("--task", choices=("classification", "regression"))
    add("--keep", action="append", default=[], metavar="COL", help="use it, though set aside")
    add("--seed", type=int, metavar="N")
    add = parser.add_argument_group("overruling how FILE is read").add_argument
    add("--sheet")
    add("--delimiter")
    add("--header", action=either)
    add("--skip-lines", type=int, metavar="N")
    add("--decimal", choices=".,", metavar="MARK")
    add("--day-first", action=either)
    add("--keep-na", action=either, help="take NA, None and null for words")
    about = "KIND is number, category or date"
    add(
        "--kind",
        dest="kinds",
        nargs=2,
        action="append",
        default=[],
        metavar=("COL", "KIND"),
        help=about,
    )
