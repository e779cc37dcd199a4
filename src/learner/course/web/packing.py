"""Data in the form that `unpack` in web/course/dom.js reads."""

import base64
import zlib

import orjson


def packed(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data)).decode()


def packed_json(value: object) -> str:
    return packed(orjson.dumps(value))
