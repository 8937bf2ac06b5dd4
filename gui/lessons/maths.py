"""LaTeX as a picture that sits on a line of text."""

import re
from functools import lru_cache
from itertools import accumulate
from math import ceil

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from gui.theme import ROLES, theme

_LONGEST = 600
_DEEPEST = 10
_LARGEST_PIXELS = 2500
# Qt centres a picture this far above the baseline, in ems of the text.
_MIDDLE = 0.14
# The maths font has smaller letters than the text font.
_SIZE = 1.12


def formula(latex: str, pixels: int, is_inline: bool, sharpness: float) -> QImage | None:
    """None if it cannot be typeset. A role such as bias may stand for a colour."""
    coloured = re.sub(
        r"\\color\{(\w+)\}",
        lambda own: f"\\color{{{theme.hex(own[1]) if own[1] in ROLES else own[1]}}}",
        latex,
    )
    return _image(coloured, pixels, is_inline, theme.hex("test"), sharpness)


@lru_cache(maxsize=200)
def _image(latex: str, pixels: int, is_inline: bool, ink: str, sharpness: float) -> QImage | None:
    import ziamath

    depth = max(accumulate((mark == "{") - (mark == "}") for mark in latex), default=0)
    # Macros can expand without end, and delimiters are laid out again at each level.
    if (
        len(latex) > _LONGEST
        or depth > _DEEPEST
        or latex.count("\\left") > _DEEPEST
        or re.search(r"\\(def|(re)?new)", latex)
    ):
        return None
    ziamath.config.svg2 = False
    try:
        svg = ziamath.Latex(latex, pixels * _SIZE, color=ink, inline=is_inline).svg()
    except Exception:  # The parser raises many kinds of error for bad LaTeX.
        return None
    renderer = QSvgRenderer(svg.encode())
    box = renderer.viewBoxF()
    if not (renderer.isValid() and 0 < box.width() < _LARGEST_PIXELS and 0 < box.height() < _LARGEST_PIXELS):
        return None
    centre = -_MIDDLE * pixels if is_inline else box.center().y()
    reach = ceil(max(centre - box.top(), box.bottom() - centre))
    image = QImage(
        ceil(box.width() * sharpness), ceil(2 * reach * sharpness), QImage.Format.Format_ARGB32_Premultiplied
    )
    image.fill(Qt.GlobalColor.transparent)
    image.setDevicePixelRatio(sharpness)
    with QPainter(image) as painter:
        renderer.render(painter, QRectF(0, reach - (centre - box.top()), box.width(), box.height()))
    return image
