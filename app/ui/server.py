"""The server around the pages: its routes, its guard, and what it does as it starts and runs."""

import asyncio
import ctypes
import gc
import platform
import warnings
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from threading import Thread
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

import pyarrow as pa
import streamlit as st
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from threadpoolctl import threadpool_limits

from uqcore import SamplingWarning

from ..frontend import assets
from ..visits import SWEEP, Opening, Visits
from . import shell
from .messages import last_resort
from .streamlit_internals import close_session, is_connected

_EVERYWHERE = (None, "0.0.0.0", "::")


def parts(opening: Opening | None = None) -> dict[str, Any]:
    """The arguments of ``st.App``. Routes take any prefix, so that they work under a base path."""
    visits = Visits()
    return {
        "script_path": partial(shell.run, visits, opening),
        "routes": [
            Route(f"/{{prefix:path}}{assets.address()}/{{name}}", _script),
            Route("/{prefix:path}download/{token}", partial(_download, visits)),
        ],
        "middleware": [Middleware(_refusing_foreign_pages)],
        "on_script_error": last_resort,
        "lifespan": partial(_lifespan, visits),
    }


def _script(request: Request) -> Response:
    name, kept = request.path_params["name"], {"Cache-Control": "max-age=31536000, immutable"}
    if name == assets.plotly().name:
        return FileResponse(assets.plotly(), media_type="text/javascript", headers=kept)
    if source := assets.modules().get(name):
        return Response(source, media_type="text/javascript", headers=kept)
    return Response(status_code=404)


async def _download(visits: Visits, request: Request) -> Response:
    if not (download := visits.take_download(request.path_params["token"])):
        return Response(status_code=404)
    headers = {
        "Content-Disposition": f'attachment; filename="{download.name}"',
        "Cache-Control": "no-store",
    }
    return Response(download.content, media_type="application/octet-stream", headers=headers)


def is_foreign(origin: str | None, host: str | None) -> bool:
    """Whether a page is neither the app's own, nor this computer's, nor allowed by a setting."""
    if origin is None or urlsplit(origin).netloc == host or not st.get_option("server.enableCORS"):
        return False
    named = [st.get_option("browser.serverAddress"), *st.get_option("server.corsAllowedOrigins")]
    hosts = {urlsplit(name if "://" in name else f"//{name}").hostname for name in named if name}
    return urlsplit(origin).hostname not in {"localhost", "127.0.0.1", *hosts}


def _refusing_foreign_pages(app: ASGIApp) -> ASGIApp:
    """Streamlit would refuse them too, after asking a web service for this computer's address."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        refused = scope["type"] == "websocket" and is_foreign(
            *map(Headers(scope=scope).get, ("origin", "host"))
        )
        await (WebSocketClose(1008) if refused else app)(scope, receive, send)

    return guarded


@asynccontextmanager
async def _lifespan(visits: Visits, _: st.App) -> AsyncIterator[None]:
    # Or an upload of more than 1 MB would pass through a temporary file.
    MultiPartParser.spool_max_size = 2 * st.get_option("server.maxUploadSize") * 2**20
    warnings.simplefilter("ignore", SamplingWarning)  # the pages say so
    threadpool_limits(1, "blas")  # visitors are threads already
    gc.freeze()  # or each full collection walks every imported module
    _announce()
    sweeping = asyncio.create_task(_sweep(visits))
    yield
    sweeping.cancel()


def _announce() -> None:
    host, port, base = (
        st.get_option(f"server.{name}") for name in ("address", "port", "baseUrlPath")
    )
    host = "localhost" if host in _EVERYWHERE else f"[{host}]" if ":" in host else host
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    url = f"{scheme}://{host}:{port}/{base.strip('/')}"
    print(f"Uncertainty Explorer is at {url}", flush=True)
    if not st.get_option("server.headless"):
        Thread(target=webbrowser.open, args=(url,), daemon=True).start()


async def _sweep(visits: Visits) -> None:
    # A session must be closed before Streamlit takes it for expired, and no longer finds it.
    kept = st.get_option("server.disconnectedSessionTTL") - 2 * SWEEP
    while True:
        await asyncio.sleep(SWEEP)
        if visits.sweep(is_connected, close_session, monotonic(), kept):
            await asyncio.to_thread(_give_memory_back)


def _give_memory_back() -> None:
    gc.collect()
    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":  # which keeps freed memory until asked
        ctypes.CDLL(None).malloc_trim(0)
