"""The command that opens the app."""

import argparse
import os
import re
import tomllib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from uqcore import InputError
from uqcore.data.reading import content_of

from .. import ASSETS
from ..state.analysis import Analysis
from ..state.scene import Scene
from ..state.sources import UPLOAD, Upload
from .output import tell

LOOPBACK = ("127.0.0.1", "localhost")


def _options(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _options(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _config() -> dict[str, Any]:
    """Streamlit's settings, whatever the current folder. Its environment variables still win."""
    text = (ASSETS / ".streamlit" / "config.toml").read_text(encoding="utf-8")
    return {
        key: value
        for key, value in _options(tomllib.loads(text))
        if "STREAMLIT_" + re.sub(r"\.|(?<=[a-z])(?=[A-Z])", "_", key).upper() not in os.environ
    }


def _opened(path: Path, target: str | None) -> tuple[Upload, str | None]:
    return Upload(path.name, content_of(path)), target


def serve(args: argparse.Namespace) -> None:
    import streamlit as st  # slow to import, and needed only here

    from ..ui import server

    opening = None
    if args.file:
        opening = partial(_opened, Path(args.file).expanduser(), args.target)
        _ = Analysis.of(Scene.of(UPLOAD, target=args.target), opening()[0]).data.table
    elif args.target:
        raise InputError("--target needs a FILE.")
    if args.port is not None and not 0 <= args.port <= 65_535:
        raise InputError("--port must be from 0 to 65535.")
    config = _config() | {"server.address": args.host}
    if args.no_browser:
        config["server.headless"] = True
    if args.port is not None:
        config["server.port"] = args.port
    if args.host not in LOOPBACK:
        config["server.allowedHosts"] = ["*" if args.host in ("0.0.0.0", "::") else args.host]
        tell(f"Anyone who can reach {args.host} can use the app{' and see FILE' * bool(opening)}.")
    st.App(**server.parts(opening)).run(config=config)
