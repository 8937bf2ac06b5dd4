"""LaTeX as a picture that sits on a line of text."""

import re
from functools import lru_cache
from math import ceil

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from engine.export.markup import is_tame
from gui.theme import ROLES, theme

_LARGEST_PIXELS = 2500
# In ems of the text: its ascent, and the height about which Qt makes room for a picture.
_ASCENT, _MIDDLE = 0.97, 0.135
# Half the height of most inline pictures, so that lines with and without them are spaced alike.
_USUAL_REACH = 0.58
LINE_HEIGHT = _ASCENT + _USUAL_REACH - _MIDDLE
# The maths font has smaller letters than the text font.
_SIZE = 1.12


def formula(latex: str, pixels: int, is_inline: bool, sharpness: float) -> QImage | None:
    """None if it cannot be typeset. A role such as bias may stand for a colour."""
    coloured = re.sub(
        r"\\color\{(\w+)\}",
        lambda match: f"\\color{{{theme.hex(match[1]) if match[1] in ROLES else match[1]}}}",
        latex,
    )
    return _image(coloured, pixels, is_inline, theme.hex("test"), sharpness)


@lru_cache(maxsize=200)
def _image(latex: str, pixels: int, is_inline: bool, ink: str, sharpness: float) -> QImage | None:
    import ziamath

    if not is_tame(latex):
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
    centre, reach = _place_in_line(box, pixels) if is_inline else (box.center().y(), ceil(box.height() / 2))
    image = QImage(
        ceil(box.width() * sharpness), ceil(2 * reach * sharpness), QImage.Format.Format_ARGB32_Premultiplied
    )
    image.fill(Qt.GlobalColor.transparent)
    image.setDevicePixelRatio(sharpness)
    with QPainter(image) as painter:
        renderer.render(painter, QRectF(0, reach - (centre - box.top()), box.width(), box.height()))
    return image


def _place_in_line(box: QRectF, pixels: int) -> tuple[float, int]:
    """The centre and half-height that put a formula on the baseline, as Qt centres a picture in its line."""
    reach = round(_USUAL_REACH * pixels)
    while True:
        centre = -max((_ASCENT + _MIDDLE) * pixels - reach, 2 * _MIDDLE * pixels) / 2
        if centre - reach <= box.top() and box.bottom() <= centre + reach:
            return centre, reach
        reach += 1
