"""A class on one server, on loopback. The visitors speak Streamlit's protocol without a browser,
because thirty browsers on the server's own cores would measure the browsers."""

import asyncio
import json
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from tests.benchmarks.commands import table
from tests.browser.driving import chromium, drawn, serving
from uqcore import WORLDS
from uqcore.data.writing import csv_bytes

_MODELS = (
    ["Gaussian process"] * 4
    + ["Forest"] * 2
    + ["Deep ensemble", "Logistic regression", "Parzen window"]
)
_WORLDS = [world.title for world in WORLDS.values() if world.task == "classification"]
_KEPT_AFTER_LEAVING = 35  # seconds


class Visitor:
    def __init__(self, socket, seed):
        self.socket, self.rng = socket, random.Random(seed)
        self.ids, self.board, self.edits, self.errors = {}, None, 0, 0
        self.page = ""
        self.token = f"visitor {seed} at {time.monotonic()}"

    async def rerun(self, key=None, **value):
        """Seconds until the page is complete."""
        message, start = BackMsg(), time.perf_counter()
        message.rerun_script.page_script_hash = self.page
        if key:
            message.rerun_script.widget_states.widgets.add(id=self.ids[key], **value)
        await self.socket.send(message.SerializeToString())
        while True:
            answer = ForwardMsg.FromString(await asyncio.wait_for(self.socket.recv(), 120))
            self.page = answer.navigation.page_script_hash or self.page
            element = answer.delta.new_element
            if kind := element.WhichOneof("type"):
                self.errors += kind == "exception" or "error in the app" in element.alert.body
                if identity := getattr(getattr(element, kind), "id", ""):
                    self.ids[identity.split("-", 2)[-1].split("--")[0]] = identity
                if element.bidi_component.component_name == "uq_board":
                    content = element.bidi_component.bytes
                    self.board = json.loads(content[4 : 4 + int.from_bytes(content[:4], "little")])
            if answer.WhichOneof("type") == "script_finished" and not answer.script_finished:
                return time.perf_counter() - start

    async def arrive(self):
        await self.rerun()
        self.ids["greeting"] = f"$$STREAMLIT_INTERNAL_KEY_{self.ids['page']}__events"
        hello = {"token": self.token, "earlier": [], "query": "", "backup": []}
        hello |= {"carriesOn": False, "wasOpen": False}
        event = [{"event": "hello", "value": hello}]
        await self.rerun("greeting", json_trigger_value=json.dumps(event))

    async def change(self):
        rng, choice = self.rng, self.rng.random()
        if choice < 0.2:
            return await self.rerun("source", string_value=rng.choice(_WORLDS))
        if choice < 0.4:
            return await self.rerun("model", string_value=rng.choice(_MODELS))
        if choice < 0.6:
            return await self.rerun(
                "rows", string_array_value={"data": [rng.choice(["50", "100", "300", "1000"])]}
            )
        if choice < 0.8:
            return await self.rerun(
                "noise", double_array_value={"data": [rng.randrange(10, 40) / 20]}
            )
        self.edits += 1
        at = [rng.uniform(*self.board["window"][:2]), rng.uniform(*self.board["window"][2:])]
        address = {name: self.board[name] for name in ("workspace", "frame")}
        point = {"op": "paint", "at": at, "brush": 0, "opens": True, "n": self.edits}
        self.edits += 1
        edits = [point | address, {"op": "lift", "n": self.edits} | address]
        seconds = await self.rerun(
            "page", json_value=json.dumps({"edits": {"client": "c", "edits": edits}})
        )
        self.errors += self.board["done"].get("c") != self.edits
        return seconds


async def _visit(url, seed, seconds, updates):
    await asyncio.sleep(seed % 30 / 6)
    async with connect(f"ws{url[4:]}_stcore/stream", max_size=None, proxy=None) as socket:
        visitor, end = Visitor(socket, seed), time.monotonic() + seconds
        await visitor.arrive()
        while time.monotonic() < end:
            await asyncio.sleep(visitor.rng.uniform(3, 7))
            updates.append((time.monotonic(), await visitor.change()))
        return visitor.errors


def _large_upload(url, file):
    """In a real browser. Returns when it began and when the stack's maps showed."""
    with chromium() as browser:
        page = browser.new_page()
        page.goto(url)
        drawn(page)
        start = time.monotonic()
        page.locator("input[type=file]").set_input_files(file, timeout=120_000)
        page.wait_for_selector(".uq-caption:has-text('Stack on')", timeout=120_000)
        return start, time.monotonic()


async def _lesson(url, server, file, visitors, seconds):
    def megabytes():
        return round(server.memory_info().rss / 1e6)

    async def watch():
        for _ in range(5):
            await asyncio.sleep(seconds / 5)
            print(f"memory: {megabytes()} MB", flush=True)

    async def upload():
        await asyncio.sleep(seconds / 2)
        return await asyncio.to_thread(_large_upload, url, file)

    await _visit(url, 0, 0, [])
    print(f"memory with one visitor: {megabytes()} MB")
    updates = []
    visits = [_visit(url, seed, seconds, updates) for seed in range(visitors)]
    _, (start, end), *errors = await asyncio.gather(watch(), upload(), *visits)
    at, waits = np.array(updates).T
    print(f"{len(waits)} updates, {sum(errors)} errors, {np.mean(waits < 1):.1%} within a second")
    print(
        "median {:.2f} s, 95th percentile {:.2f} s, slowest {:.2f} s".format(
            *np.quantile(waits, [0.5, 0.95, 1])
        )
    )
    during = waits[(at > start) & (at < end)]
    print(
        f"during an upload of {end - start:.0f} s: median {np.median(during):.2f} "
        f"s, slowest {during.max():.2f} s"
    )
    await asyncio.sleep(_KEPT_AFTER_LEAVING)
    print(f"memory after they left: {megabytes()} MB")


def main(visitors="30", seconds="300"):
    with TemporaryDirectory() as folder, serving() as (url, process):
        file = Path(folder, "large.csv")
        file.write_bytes(csv_bytes(table(100_000, 30)))
        asyncio.run(_lesson(url, psutil.Process(process.pid), file, int(visitors), int(seconds)))
