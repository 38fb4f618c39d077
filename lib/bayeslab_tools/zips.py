"""What a zip of submissions and a zip of the course share: limits, errors and members' names."""

import os
import re
import unicodedata
import zipfile
import zlib

from bayeslab_data.decoding import decode

MOST_BYTES = 1_000_000_000  # once unpacked
MOST_FILES = 50_000
ERRORS = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError)
_SAYS_UTF_8 = 0x800  # among a member's flags


def member_parts(member: zipfile.ZipInfo) -> tuple[str, ...]:
    """The folders and name of a member, with nothing that could lead out of the zip."""
    # Unless a zip gives a name in Unicode, Python reads it as cp437, so this gets its bytes back.
    # macOS writes UTF-8 without saying so.
    is_in_an_extra_field = member.filename != member.orig_filename.replace(os.sep, "/")
    is_unicode = member.flag_bits & _SAYS_UTF_8 or is_in_an_extra_field
    stored = member.filename.encode("utf-8" if is_unicode else "cp437")
    parts = re.split(r"[/\\]", _as_text(stored))
    return tuple(part for part in parts if part not in ("", ".", ".."))


def tidy_name(name: str) -> str:
    """One spelling for the name of an unpacked file, whichever system wrote it."""
    return _as_text(os.fsencode(name))


def _as_text(name: bytes) -> str:
    """Windows writes names in its DOS code page, which in Western Europe is 850."""
    return unicodedata.normalize("NFC", decode(name, legacy="cp850").text)
