"""A short digest of settings, rows or any other plain value."""

import hashlib

from pydantic_core import to_json


def digest(value: object) -> str:
    return hashlib.sha256(to_json(value, inf_nan_mode="strings")).hexdigest()[:16]
