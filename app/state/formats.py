"""Scenes as links and as JSON files. Every version of both must open in every later release."""

import base64
import json
import zlib
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from pydantic import TypeAdapter, ValidationError

from uqcore import WORLDS, InputError

from .scene import PLACES, TABLE_KEYS, Scene, by_group, key_of
from .sources import UPLOAD, Fingerprint, Upload

VERSION = 4
#: Characters of a link's query. Common proxies refuse a request line of more than 8 KB.
MAX_QUERY = 7_500
#: The parameter by which a link says what it had no room for.
OMITTED = "omitted"
#: The query parameters that hold a scene.
PARAMETERS = ("v", "points", *PLACES)
_FORMAT = "uncertainty-explorer-scene"
_SCENE = TypeAdapter(Scene)
_LONG = {"points": "painted points", "features": "choice of features"}
_PACKED = ("painted", "erased")
#: Bytes that the points of a link may unpack to, so that a short link cannot cost much memory.
_MAX_UNPACKED = 5_000_000
#: Defaults that earlier versions had on all data. They are still those of toy worlds.
_FORMER_DEFAULTS: dict[int, dict[str, Any]] = {
    1: {"hold": "typical", "model": "gp", "rival_models": ["gp", "forest", "deep-ensemble"]},
    2: {"hold": "typical"},
}


def _as_json(scene: Scene) -> dict[str, Any]:
    groups = _SCENE.dump_python(scene, mode="json")
    return {key: groups[group][name] for key, (group, name) in PLACES.items()}


_DEFAULTS = _as_json(Scene())
_JSON_KEYS = {"features", "rival_models"} | {
    key for key, value in _DEFAULTS.items() if isinstance(value, list | dict)
}


def to_parameters(scene: Scene) -> dict[str, str]:
    """All of a scene that differs from the defaults, however long or private."""
    changed = {key: value for key, value in _as_json(scene).items() if value != _DEFAULTS[key]}
    parameters = {"v": str(VERSION), "seed": str(scene.data.seed)} if changed else {}
    points = {key: changed.pop(key) for key in _PACKED if key in changed}
    parameters |= {key: v if isinstance(v, str) else _compact(v) for key, v in changed.items()}
    if points:
        packed = zlib.compress(_compact(points).encode())
        parameters["points"] = base64.urlsafe_b64encode(packed).decode()
    return parameters


def to_link(parameters: Mapping[str, str]) -> dict[str, str]:
    """Those of a scene's parameters that fit a link. Nothing of an upload goes into one."""
    private = ("points", *TABLE_KEYS) if parameters.get("source") == UPLOAD else ()
    link = {key: value for key, value in parameters.items() if key not in private}
    omitted = []
    while len(urlencode(link)) > MAX_QUERY:
        omitted.append(max(link, key=lambda key: len(link[key])))
        del link[omitted[-1]]
        link[OMITTED] = ",".join(omitted)
    return link


def omissions(link: Mapping[str, str]) -> str:
    """In words, what a link had no room for."""
    omitted = link.get(OMITTED, "").split(",")
    return " and ".join(words for key, words in _LONG.items() if key in omitted)


def from_link(parameters: Mapping[str, str], max_unpacked: int = _MAX_UNPACKED) -> Scene:
    """A link that names no version is of version 1."""
    values: dict[str, Any] = {key: parameters[key] for key in PARAMETERS if key in parameters}
    named = values.pop("v", "1")
    version = int(named) if named.isdecimal() and len(named) < 9 else 0
    _check_version(version, "link")
    try:
        values |= {key: json.loads(values[key]) for key in _JSON_KEYS & values.keys()}
        if packed := values.pop("points", None):
            text = zlib.decompressobj().decompress(base64.urlsafe_b64decode(packed), max_unpacked)
            values |= json.loads(text)
    except (ValueError, TypeError, RecursionError, zlib.error) as error:
        raise InputError("This link is damaged or cut short. Ask for it again.") from error
    return _validated(_migrated(values, version), "link")


def to_file(
    scene: Scene, upload: Upload | None, embed: bool, resolved: Mapping[str, Any] | None = None
) -> bytes:
    """``resolved`` holds what was guessed on this table, as settings that say so for any other."""
    saved = {"format": _FORMAT, "version": VERSION, "scene": _as_json(scene)}
    if resolved:
        values = _as_json(scene.but(**resolved))
        saved["resolved"] = {key: values[key] for key in resolved}
    if scene.data.source == UPLOAD and upload:
        table = upload.fingerprint._asdict()
        if embed:
            table["base64"] = base64.b64encode(upload.content).decode()
        saved["table"] = table
    return json.dumps(saved, ensure_ascii=False).encode()


def from_file(content: bytes, resolved: bool = False) -> tuple[Scene, Upload | Fingerprint | None]:
    """The scene and its uploaded table, or the fingerprint of a table that the file lacks.

    With ``resolved``, what was guessed on that table counts as chosen.
    """
    damaged = InputError("This is not a saved scene, or it is damaged. Save it again.")
    try:
        saved = json.loads(content)
        if saved["format"] != _FORMAT:
            raise damaged
        _check_version(saved["version"], "scene")
        values = {**saved["scene"], **(saved.get("resolved", {}) if resolved else {})}
        for key, default in _FORMER_DEFAULTS.get(saved["version"], {}).items():
            if values.get(key) == default:  # it was written down as if it had been chosen
                del values[key]
        scene = _validated(_migrated(values, saved["version"]), "scene")
        if scene.data.source != UPLOAD:
            return scene, None
        table = saved["table"]
        fingerprint = Fingerprint(str(table["name"]), str(table["sha256"]))
        if "base64" not in table:
            return scene, fingerprint
        upload = Upload(fingerprint.name, base64.b64decode(table["base64"], validate=True))
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise damaged from error
    if upload.fingerprint != fingerprint:
        raise damaged
    return scene, upload


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _migrated(values: dict[str, Any], version: int) -> dict[str, Any]:
    """On a table, what an earlier version left to its defaults becomes a choice."""
    if str(values.get("source", _DEFAULTS["source"])) in WORLDS:
        return values
    return _FORMER_DEFAULTS.get(version, {}) | values


def _check_version(version: Any, what: str) -> None:
    if isinstance(version, int) and version > VERSION:
        raise InputError(f"This {what} comes from a newer Uncertainty Explorer. Update to open it.")
    if version not in range(1, VERSION + 1):
        raise InputError(f"This {what} is damaged: its version cannot be read.")


def _validated(values: dict[str, Any], what: str) -> Scene:
    def refusal(key: str, reason: str) -> InputError:
        return InputError(f"This {what} cannot be opened. Its setting “{key[:40]}”: {reason}.")

    if unknown := values.keys() - PLACES.keys():
        raise refusal(min(map(str, unknown)), "is not known to this version")
    try:
        return _SCENE.validate_python(by_group(values))
    except ValidationError as error:
        first = error.errors()[0]
        reason = first["msg"].removeprefix("Value error, ").removeprefix("Input ").rstrip(".")
        raise refusal(key_of(str(first["loc"][1])), reason) from error
