"""The ``uq-explorer`` command."""

import os
import sys
import warnings

from joblib import parallel_config

from uqcore import InputError, SamplingWarning
from uqcore.blocks import single_threaded_blas

from .arguments import parse
from .output import tell


def main(arguments: list[str] | None = None) -> int:
    args = parse(sys.argv[1:] if arguments is None else arguments)
    try:
        with (
            single_threaded_blas(),
            parallel_config("threading", n_jobs=args.workers),
            warnings.catch_warnings(action="ignore", category=SamplingWarning),  # the notes say so
        ):
            args.run(args)
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        tell(f"uq-explorer: {' '.join(str(error).split())}")
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
