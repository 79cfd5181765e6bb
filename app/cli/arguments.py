"""The command line's options."""

import argparse
from typing import NoReturn

from uqcore import MEASURES, MODELS
from uqcore.blocks import THREADS

from ..state.scene import Scene
from . import commands
from .serving import LOOPBACK, serve

_COMMANDS = {
    "score": (commands.score, "Write each row with its prediction, uncertainties and decision."),
    "report": (commands.write_report, "Write a report as one HTML file."),
    "rejection": (
        commands.rejection,
        "Repeat the talk's experiment: a forest against DropConnect, on any table.",
    ),
    "scoreboard": (commands.scoreboard, "Mark every model against the truth of toy worlds."),
}
_FILE = "CSV, text, Excel, Parquet or ARFF"
_TARGET = "the column to predict (default: a guess)"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"uq-explorer: {message}; see {self.prog} --help\n")


def parse(arguments: list[str]) -> argparse.Namespace:
    """``run`` in the result is the command's function. Without a command, it opens the app."""
    parser = _Parser(prog="uq-explorer")
    subparsers = parser.add_subparsers()
    _serving_options(subparsers.add_parser("serve", prog=parser.prog))
    for name, (run, about) in _COMMANDS.items():
        # Repeated fits share the cores, unless they are being timed.
        subparsers.add_parser(name, description=about).set_defaults(run=run, workers=THREADS)
    score, report, rejection, scoreboard = map(subparsers.choices.__getitem__, _COMMANDS)
    rejection.add_argument("file", metavar="FILE", help=_FILE)
    for command in (score, report, rejection):
        _table_options(command)
    for command in (score, report):
        command.add_argument(
            "file", metavar="FILE", nargs="?", help=f"{_FILE} (default: the scene's)"
        )
        about = (
            "a scene saved in the app: its reading, features, model and rule; options overrule it"
        )
        command.add_argument("--scene", metavar="SCENE.json", help=about)
        _model_options(command)
        _decision_options(command)
    about = "score these rows, and check them against FILE; by default FILE's, out-of-fold"
    score.add_argument("--predict", metavar="NEW", help=about)
    score.add_argument("-o", "--output", metavar="OUT.csv", help="default: standard output")
    report.add_argument("-o", "--output", metavar="OUT.html", required=True)
    report.add_argument("--include-rows", action="store_true", help="draw and list individual rows")
    rejection.add_argument("-o", "--output", metavar="OUT.html")
    about = "default: eight worlds with classes"
    scoreboard.add_argument("worlds", nargs="*", metavar="WORLD", help=about)
    scoreboard.set_defaults(workers=1)
    is_named = bool(arguments) and arguments[0] in _COMMANDS
    return parser.parse_args(arguments if is_named else ["serve", *arguments])


def _model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", choices=MODELS, metavar="NAME", help=", ".join(MODELS))
    add("--measure", choices=MEASURES, metavar="NAME", help=", ".join(MEASURES))
    add("--members", type=int, metavar="N")
    add("--weighting", choices=("equal", "likelihood"))


def _decision_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("deciding", "Any cost chooses the rule by costs.").add_argument
    usual = Scene().decision
    about = f"the share of cases to hand over (default: {usual.share})"
    add("--share", type=float, metavar="S", help=about)
    about = "what it costs to take the class TRUE for PREDICTED; may be repeated"
    names = ("TRUE", "PREDICTED", "COST")
    add("--cost", nargs=3, action="append", default=[], metavar=names, help=about)
    about = "of any other error, or in regression of a unit of error (default: 1)"
    add("--error-cost", type=float, metavar="COST", help=about)
    about = "of handing a case over (default: none can be)"
    add("--review-cost", type=float, metavar="COST", help=about)
    about = f"how often a set or interval must hold the truth (default: {usual.coverage})"
    add("--coverage", type=float, metavar="LEVEL", help=about)


def _serving_options(parser: argparse.ArgumentParser) -> None:
    others = (f"  {name:12}{about}" for name, (_, about) in _COMMANDS.items())
    parser.description = "Open the app, on FILE if one is given."
    parser.epilog = "\n".join(["other commands:", *others])
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.set_defaults(run=serve, workers=1)  # its visitors divide the cores
    add = parser.add_argument
    add("file", metavar="FILE", nargs="?", help=_FILE)
    add("--target", metavar="COL", help=_TARGET)
    add("--port", type=int, metavar="N", help="default: 8501, or the next that is free")
    add("--host", default=LOOPBACK[0], metavar="H", help="default: this computer only")
    add("--no-browser", action="store_true")


def _table_options(parser: argparse.ArgumentParser) -> None:
    add, either = parser.add_argument, argparse.BooleanOptionalAction
    add("--target", metavar="COL", help=_TARGET)
    add("--task", choices=("classification", "regression"))
    about = "use it, though set aside; for the target, its values that look mistyped"
    add("--keep", action="append", default=[], metavar="COL", help=about)
    add("--seed", type=int, metavar="N")
    splitting = parser.add_argument_group("holding rows out", "By default both are recognised.")
    for name, about, refusal in (
        ("group", "hold out the rows of each subject together", "no column names subjects"),
        ("time", "test on later rows, going by this column", "the rows do not follow in time"),
    ):
        add = splitting.add_mutually_exclusive_group().add_argument
        add(f"--{name}", metavar="COL", help=about)
        add(f"--no-{name}", dest=name, action="store_const", const="", help=refusal)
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
