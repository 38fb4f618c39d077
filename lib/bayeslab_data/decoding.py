"""Turn the bytes of a user's file into text. Nothing else in the project guesses an encoding."""

from typing import NamedTuple


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(content: bytes, encoding: str | None = None, legacy: str = "windows-1252") -> Decoded:
    """In the given `encoding`; or as the byte-order mark says, or as UTF-8, or as `legacy`."""
    if encoding is not None:
        return Decoded(content.decode(encoding), encoding)
    from bs4 import UnicodeDammit  # slow to load

    decoded = UnicodeDammit(content or b"\n", user_encodings=["utf-8", legacy])
    return Decoded(decoded.unicode_markup or "", decoded.original_encoding or "utf-8")
