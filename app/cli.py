"""The ``uq-explorer`` command."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import pandas as pd
from joblib import parallel_config

from uqcore import InputError, make_model
from uqcore.blocks import THREADS, single_threaded_blas
from uqcore.data.reading import ReadOptions, content_of
from uqcore.data.writing import write_csv
from uqcore.evaluation import quality

from .arguments import LOOPBACK, parse
from .figures import words
from .scenes import studies
from .scenes.scene import RANGES, Scene
from .scenes.sources import UPLOAD, Upload
from .scenes.stage import Stage
from .sharing import experiments, rows
from .sharing.document import document, drawings
from .sharing.report import report


def _tell(message: str) -> None:
    print(message, file=sys.stderr)


def _stage(args: argparse.Namespace) -> Stage:
    names = ("target", "task", "model", "measure", "members", "weighting", "seed")
    given = {name: value for name in names if (value := getattr(args, name, None)) is not None}
    for name in given.keys() & RANGES.keys():
        low, high = RANGES[name]
        if not low <= given[name] <= high:
            raise InputError(f"--{name} must be from {low} to {high}.")
    reading = ReadOptions(**{name: getattr(args, name) for name in vars(ReadOptions())})
    scene = Scene(UPLOAD, reading=reading, keep=tuple(args.keep), **given)
    stage = Stage(scene, Upload(Path(args.file).name, content_of(args.file)))
    # A stage falls back from what does not apply, where a command must refuse.
    make_model(scene.model, stage.task)
    if "measure" in given and scene.measure not in (offered := stage.measures_of(scene.model)):
        raise InputError(
            f"The measure {scene.measure!r} does not apply here. Choose from {', '.join(offered)}."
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


def _show(table: pd.DataFrame) -> None:
    print(table.to_string(index=False, float_format="{:.3f}".format))


def _rejection(args: argparse.Namespace) -> None:
    with _output(args.output, args.file) as file:
        stage = _stage(args)
        _account(stage)
        table, chart = experiments.rejection(stage, _progress)
        _show(table)
        if args.output:
            file.write(document("Forest against DropConnect", drawings(chart)).encode())


def _scoreboard(args: argparse.Namespace) -> None:
    _show(experiments.scoreboard(args.worlds, _progress))


def _serve(args: argparse.Namespace) -> None:
    from streamlit.web.cli import main as streamlit  # slow to import, and needed only here

    from .ui.offline import stay_offline

    stay_offline()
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
    if args.host not in LOOPBACK:
        everywhere = args.host in ("0.0.0.0", "::")
        names = ["*"] if everywhere else [args.host]
        flags += [f"--server.allowedHosts={name}" for name in names]
        _tell(f"Anyone who can reach {args.host} can use the app{' and see FILE' * bool(opened)}.")
    streamlit(
        ["run", str(Path(__file__).with_name("main.py")), *flags, *opened], prog_name="uq-explorer"
    )


def main(arguments: list[str] | None = None) -> int:
    args = parse(sys.argv[1:] if arguments is None else arguments)
    commands = {
        "serve": _serve,
        "score": _score,
        "report": _report,
        "rejection": _rejection,
        "scoreboard": _scoreboard,
    }
    try:
        # Repeated fits share the cores, but a scoreboard times each and a server has visitors.
        workers = 1 if args.command in ("serve", "scoreboard") else THREADS
        with single_threaded_blas(), parallel_config("threading", n_jobs=workers):
            commands[args.command](args)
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
