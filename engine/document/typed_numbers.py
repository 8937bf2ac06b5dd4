"""Numbers as students and lecturers type them."""

import math
import re
import unicodedata

from engine.messages import plain

_SIGNS = str.maketrans("−–—‐‑⁄٫", "-----/.", "≈~=$")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[,.])\d{3}((?P=mark)\d{3})*((?!(?P=mark))[,.]\d*)?")


def readings(text: str) -> tuple[float, ...]:
    """What the text may mean, the likeliest first: two numbers for 1,250, and none for words.

    It takes 0.25, 0,25, 25%, 1/4, –1, 1 250, 2.5e-1 and 2.5×10^-1.
    """
    text = re.sub(r"(?<=10)(?=[⁻⁰¹²³⁴-⁹])|(?<=\d)(?=[¼-¾⅐-⅞²³])", "^", text)
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS).strip()
    text = re.sub(r"(?<=\d)[ '’](?=\d{3}\b)|(?<=[-+/]) +| +(?=[/%])|(?<=[\d%])\.$", "", text)
    text = re.sub(r" *[x×*·] *10(\^|\*\*)\(?([-+]?\d+)\)?", r"e\2", text)
    scale, (top, has_bottom, bottom) = 100 if text.endswith("%") else 1, text.removesuffix("%").partition("/")
    found = (a / b / scale for a in _plain(top) for b in (_plain(bottom)[:1] if has_bottom else (1,)) if b)
    return tuple(value for value in found if math.isfinite(value))


def parse_number(text: str) -> float | None:
    return next(iter(readings(text)), None)


def _plain(text: str) -> tuple[float, ...]:
    grouped = _GROUPED.fullmatch(text)
    # 1.250 is what the program itself writes for one and a quarter.
    is_grouped = grouped and (grouped["mark"] == "," or text.count(".") + text.count(",") > 1)
    spellings = [text.replace(grouped["mark"], "")] if grouped and is_grouped else []
    found = []
    for spelling in (*spellings, text):
        if re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", spelling):
            found.append(float(spelling.replace(",", ".")))
    return tuple(found)


def read_as(text: str) -> str:
    return " or ".join(plain(value, 10).replace(",", "") for value in readings(text))
