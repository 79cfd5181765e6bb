"""Scenes as links and as JSON files. Version 1 of both must open in every later release."""

import base64
import json
import zlib
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from pydantic import TypeAdapter, ValidationError

from uqcore import InputError

from .scene import Scene
from .sources import UPLOAD, Upload

VERSION = 1
_FORMAT = "uncertainty-explorer-scene"
_SCENE = TypeAdapter(Scene)
_DEFAULTS = _SCENE.dump_python(Scene(), mode="json")
_PACKED = ("painted", "erased")
_MAX_PACKED = 30_000  # characters; web servers refuse much longer addresses
_MAX_UNPACKED = 5_000_000
_JSON_FIELDS = {name for name, value in _DEFAULTS.items() if isinstance(value, list | dict)} | {
    "features"
}
#: The query parameters that belong to a scene.
PARAMETERS = ("v", "points", *(field.name for field in fields(Scene)))


def to_link(scene: Scene) -> tuple[dict[str, str], bool]:
    """Query parameters, and whether they hold all of the scene. They hold nothing of an upload."""
    whole = scene.source != UPLOAD
    values = _SCENE.dump_python(scene if whole else scene.on(UPLOAD), mode="json")
    changed = {name: value for name, value in values.items() if value != _DEFAULTS[name]}
    points = {name: changed.pop(name) for name in _PACKED if name in changed}
    link = {"v": str(VERSION), "seed": str(scene.seed)} if changed or points else {}
    link |= {name: v if isinstance(v, str) else _compact(v) for name, v in changed.items()}
    if points:
        packed = base64.urlsafe_b64encode(zlib.compress(_compact(points).encode())).decode()
        if len(packed) > _MAX_PACKED:
            return link, False
        link["points"] = packed
    return link, whole


def from_link(parameters: Mapping[str, str]) -> Scene:
    values: dict[str, Any] = {name: parameters[name] for name in PARAMETERS if name in parameters}
    version = values.pop("v", str(VERSION))
    _check_version(int(version) if version.isdecimal() and len(version) < 9 else None, "link")
    try:
        values |= {name: json.loads(values[name]) for name in _JSON_FIELDS & values.keys()}
        if packed := values.pop("points", None):
            text = zlib.decompressobj().decompress(base64.urlsafe_b64decode(packed), _MAX_UNPACKED)
            values |= json.loads(text)
    except (ValueError, TypeError, RecursionError, zlib.error) as error:
        raise InputError("This link is damaged or cut short. Ask for it again.") from error
    return _validated(values, "link")


def to_file(scene: Scene, upload: Upload | None, embed: bool) -> bytes:
    saved = {"format": _FORMAT, "version": VERSION, "scene": _SCENE.dump_python(scene, mode="json")}
    if scene.source == UPLOAD and upload:
        table = {"name": upload.name, "sha256": upload.digest}
        if embed:
            table["base64"] = base64.b64encode(upload.content).decode()
        saved["table"] = table
    return json.dumps(saved, ensure_ascii=False).encode()


def from_file(content: bytes, at_hand: Upload | None = None) -> tuple[Scene, Upload | None]:
    """A scene saved without its table needs that very table ``at_hand``."""
    damaged = InputError("This is not a saved scene, or it is damaged. Save it again.")
    try:
        saved = json.loads(content)
        if saved["format"] != _FORMAT:
            raise damaged
        _check_version(saved["version"], "scene")
        scene = _validated(saved["scene"], "scene")
        if scene.source != UPLOAD:
            return scene, at_hand
        table = saved["table"]
        if "base64" in table:
            upload = Upload(str(table["name"]), base64.b64decode(table["base64"], validate=True))
            if upload.digest != table["sha256"]:
                raise damaged
            return scene, upload
        if at_hand is None or at_hand.digest != table["sha256"]:
            raise InputError(
                f"This scene was saved without its table. Upload {table['name']} as it was then, "
                "and open the scene again."
            )
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise damaged from error
    return scene, at_hand


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _check_version(version: Any, what: str) -> None:
    if isinstance(version, int) and version > VERSION:
        raise InputError(f"This {what} comes from a newer Uncertainty Explorer. Update to open it.")
    if version != VERSION:
        raise InputError(f"This {what} is damaged: its version cannot be read.")


def _validated(values: Any, what: str) -> Scene:
    try:
        return _SCENE.validate_python(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])[:40] if first["loc"] else "content"
        reason = first["msg"].removeprefix("Value error, ").removeprefix("Input ").rstrip(".")
        raise InputError(
            f"This {what} cannot be opened. Its setting “{name}”: {reason}."
        ) from error
