"""Reading fields that an agent sent. None is trusted to have any shape."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def text_of(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) else ""


def object_of(fields: dict[str, Any], name: str) -> dict[str, Any]:
    value = fields.get(name)
    return value if isinstance(value, dict) else {}


def objects_of(fields: dict[str, Any], name: str) -> list[dict[str, Any]]:
    value = fields.get(name)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def parse(data: bytes | bytearray) -> object:
    import orjson

    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        # JavaScript may cut a string inside a surrogate pair, which only this parser accepts.
        import json

        return json.loads(data)
