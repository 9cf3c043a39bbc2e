"""Compression of what the state folder stores."""

from __future__ import annotations

import json
import sys
from typing import Any

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

LEVEL = 1  # a third of the time of the default level, for a tenth more bytes


def pack(data: bytes) -> bytes:
    return zstd.compress(data, LEVEL)


def unpack(packed: bytes) -> bytes:
    return zstd.decompress(packed)


def pack_json(value: object) -> bytes:
    return pack(json.dumps(value, separators=(",", ":")).encode())


def unpack_json(packed: bytes) -> Any:
    return json.loads(unpack(packed))
