"""The names of the common encodings, and the evidence by which a user can judge a guessed one."""

import re
from collections.abc import Iterable

from engine.messages import Fix, Notice, listed, quoted

# Detection chooses among these. Unrestricted, it misreads small files.
DETECTED = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1251", "cp932", "gb18030")
ENCODINGS = {
    "ascii": "Plain (ASCII)",
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows)",
    "mac-roman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "iso8859-15": "Western (ISO)",
    "cp1250": "Central European (Windows)",
    "iso8859-2": "Central European (ISO)",
    "cp1257": "Baltic (Windows)",
    "cp1251": "Cyrillic (Windows)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp866": "Cyrillic (DOS)",
    "cp1253": "Greek (Windows)",
    "cp1254": "Turkish (Windows)",
    "cp1255": "Hebrew (Windows)",
    "cp1256": "Arabic (Windows)",
    "cp874": "Thai (Windows)",
    "cp1258": "Vietnamese (Windows)",
    "cp932": "Japanese (Windows)",
    "euc_jp": "Japanese (EUC)",
    "gb18030": "Chinese (simplified)",
    "cp950": "Chinese (traditional)",
    "cp949": "Korean (Windows)",
}
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]")
_SAMPLES, _REACH = 3, 15


def is_legacy(encoding: str) -> bool:
    """Whether the same bytes would be other, equally valid text in another encoding."""
    return not encoding.lower().startswith(("ascii", "utf"))


def sample_words(columns: Iterable[str]) -> tuple[str, ...]:
    """The first few different cells that are not ASCII, cut to the part that is not."""
    found: dict[str, None] = {}
    for column in (column for column in columns if not column.isascii()):
        end = 0
        for _ in range(50):
            if len(found) == _SAMPLES or not (letter := _BEYOND_ASCII.search(column, end)):
                break
            place = letter.start()
            before = column[max(place - _REACH, 0) : place].rpartition("\n")[2]
            after = column[place : place + _REACH].partition("\n")[0]
            found[before + after] = None
            end = column.find("\n", place) + 1 or len(column)
    return tuple(found)


def encoding_notice(encoding: str, sample: tuple[str, ...]) -> Notice:
    reads = f", in which it reads {listed(map(quoted, sample))}" if sample else ""
    return Notice(
        "assumed-encoding",
        f"The file's encoding is a guess: {ENCODINGS.get(encoding, encoding)}{reads}. "
        "If that looks wrong, choose another (data.encoding).",
        fix=Fix("It looks right", {"data.encoding": encoding}),
        for_others=f"The file's encoding is a guess: {ENCODINGS.get(encoding, encoding)}.",
    )
