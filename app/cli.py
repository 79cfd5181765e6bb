"""The ``uq-explorer`` command: serve the app, score a table, or write a report."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NoReturn

from uqcore import MEASURES, MODELS, InputError, make_model
from uqcore.data.reading import ReadOptions, content_of
from uqcore.data.writing import write_csv
from uqcore.evaluation import quality

from .figures import words
from .scenes import studies
from .scenes.scene import RANGES, Scene
from .scenes.sources import UPLOAD, Upload
from .scenes.stage import Stage
from .sharing import rows
from .sharing.report import report

_LOOPBACK = ("127.0.0.1", "localhost")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"uq-explorer: {message}; see {self.prog} --help\n")


def _parser(command: str | None) -> argparse.ArgumentParser:
    about = {
        None: "Open the app, on FILE if one is given. See also: uq-explorer score, uq-explorer report.",
        "score": "Write each row with its prediction and uncertainties, as CSV.",
        "report": "Write a report as one HTML file.",
    }
    parser = _Parser(prog=f"uq-explorer {command or ''}".strip(), description=about[command])
    add = parser.add_argument
    add(
        "file",
        metavar="FILE",
        nargs=None if command else "?",
        help="CSV, text, Excel, Parquet or ARFF",
    )
    add("--target", metavar="COL", help="the column to predict (default: a guess)")
    if command is None:
        add("--port", type=int, metavar="N", help="default: 8501, or the next that is free")
        add(
            "--host",
            default=_LOOPBACK[0],
            metavar="H",
            help="the address to listen on (default: this computer only)",
        )
        add("--no-browser", action="store_true")
        return parser
    if command == "score":
        add(
            "--predict", metavar="NEW", help="score these rows; without it, FILE's own, out-of-fold"
        )
        add("-o", "--output", metavar="OUT.csv", help="default: standard output")
    else:
        add("-o", "--output", metavar="OUT.html", required=True)
        add("--include-rows", action="store_true", help="draw and list individual rows")
    add("--model", choices=MODELS, default=Scene.model, metavar="NAME", help=", ".join(MODELS))
    add("--measure", choices=MEASURES, metavar="NAME", help=", ".join(MEASURES))
    add("--task", choices=("classification", "regression"))
    add("--members", type=int, metavar="N")
    add("--weighting", choices=("equal", "likelihood"), default=Scene.weighting)
    add("--seed", type=int, default=Scene.seed, metavar="N")
    add(
        "--keep",
        action="append",
        default=[],
        metavar="COL",
        help="use a column that would be set aside",
    )
    add = parser.add_argument_group("overruling how FILE is read").add_argument
    add("--sheet")
    add("--delimiter")
    add("--header", action=argparse.BooleanOptionalAction)
    add("--skip-lines", type=int, metavar="N")
    add("--decimal", choices=".,", metavar="MARK")
    add("--day-first", action=argparse.BooleanOptionalAction)
    add("--keep-na", action=argparse.BooleanOptionalAction, help="take NA, None and null for words")
    add(
        "--kind",
        dest="kinds",
        nargs=2,
        action="append",
        default=[],
        metavar=("COL", "KIND"),
        help="number, category or date",
    )
    return parser


def _tell(message: str) -> None:
    print(message, file=sys.stderr)


def _stage(args: argparse.Namespace) -> Stage:
    for name in ("members", "seed"):
        low, high = RANGES[name]
        if getattr(args, name) is not None and not low <= getattr(args, name) <= high:
            raise InputError(f"--{name} must be from {low} to {high}.")
    scene = Scene(
        UPLOAD,
        reading=ReadOptions(**{name: getattr(args, name) for name in vars(ReadOptions())}),
        keep=tuple(args.keep),
        measure=args.measure or Scene.measure,
        **{
            name: getattr(args, name)
            for name in ("target", "task", "model", "members", "weighting", "seed")
        },
    )
    stage = Stage(scene, Upload(Path(args.file).name, content_of(args.file)))
    make_model(args.model, stage.task)  # in the app, what does not apply is not offered
    if args.measure and args.measure not in (offered := stage.measures_of(args.model)):
        raise InputError(
            f"The measure {args.measure!r} does not apply here. Choose from {', '.join(offered)}."
        )
    return stage


def _account(stage: Stage) -> None:
    """Said only once all input has been checked, so that a mistake gets its line alone."""
    for note in words.reading_notes(stage):
        _tell(note)
    _tell(f"Predicting {stage.table.y.name!r} ({stage.task}) from {stage.X.shape[1]:,} features.")


@contextmanager
def _output(name: str | None, *inputs: str | None) -> Iterator[IO[bytes]]:
    """A file that takes the place of ``name`` only once it is complete."""
    if name is None:
        yield sys.stdout.buffer
        return
    path = Path(name)
    if path.exists() and any(i and Path(i).exists() and path.samefile(i) for i in inputs):
        raise InputError(f"{name} is an input, which is never overwritten. Choose another name.")
    if path.exists() and not path.is_file():  # a pipe or a device cannot be swapped
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise InputError(f"The folder of {name} does not exist.")
    with TemporaryDirectory(dir=path.parent, prefix=".uq-") as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            yield file
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)


def _progress(doing: str, share: float) -> None:
    _tell(f"{doing}: {share:.0%}")


def _score(args: argparse.Namespace) -> None:
    with _output(args.output, args.file, args.predict) as file:
        stage = _stage(args)
        if args.predict:
            new = rows.read_new(stage, args.predict)
            features = rows.features_of(stage, new)
            _account(stage)
            for note in new.notes:
                _tell(f"{args.predict}: {note}")
            _tell(f"{words.fitted_on(stage)} Scoring {len(features):,} new rows.")
            table = rows.scored_new(stage, new, features)
        else:
            job = studies.held_out(stage)
            _account(stage)
            held_out = job.finish(lambda share: _progress("Assessing held-out rows", share))
            for note in (*held_out.notes, quality(held_out).sentence):
                _tell(note)
            table = rows.scored(stage, held_out)
        write_csv(table, file)


def _report(args: argparse.Namespace) -> None:
    with _output(args.output, args.file) as file:
        stage = _stage(args)
        _account(stage)
        file.write(report(stage, args.include_rows, _progress).encode())


def _serve(args: argparse.Namespace) -> None:
    from streamlit.web.cli import main as streamlit  # slow to import, and needed only here

    opened = []
    if args.file:
        Stage(Scene(UPLOAD, target=args.target), Upload(args.file, content_of(args.file)))
        opened = ["--", str(Path(args.file).expanduser().resolve()), *filter(None, [args.target])]
    elif args.target:
        raise InputError("--target needs a FILE.")
    if args.port is not None and not 0 <= args.port <= 65_535:
        raise InputError("--port must be from 0 to 65535.")
    flags = [f"--server.address={args.host}", *["--server.headless=true"] * args.no_browser]
    if args.port is not None:
        flags.append(f"--server.port={args.port}")
    if args.host not in _LOOPBACK:
        everywhere = args.host in ("0.0.0.0", "::")
        names = ["*"] if everywhere else [args.host]
        flags += [f"--server.allowedHosts={name}" for name in names]
        # Left to itself, Streamlit would ask a web service for this computer's public address.
        flags.append(f"--browser.serverAddress={'localhost' if everywhere else args.host}")
        _tell(f"Anyone who can reach {args.host} can use the app{' and see FILE' * bool(opened)}.")
    streamlit(
        ["run", str(Path(__file__).with_name("main.py")), *flags, *opened], prog_name="uq-explorer"
    )


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    commands = {"score": _score, "report": _report}
    command = arguments[0] if arguments and arguments[0] in commands else None
    args = _parser(command).parse_args(arguments[bool(command) :])
    try:
        (commands[command] if command else _serve)(args)
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        _tell(f"uq-explorer: {' '.join(str(error).split())}")
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
