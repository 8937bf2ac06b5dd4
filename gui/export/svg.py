"""Qt's SVG, rewritten so that programs other than browsers draw it rightly."""

import base64
import re
from xml.etree import ElementTree

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage, QTransform

_SVG = "{http://www.w3.org/2000/svg}"
_LINK = "{http://www.w3.org/1999/xlink}href"
_MAP_PIXELS = 1000
_PAIR = re.compile(r"(-?[\d.]+(?:e[-+]?\d+)?),(-?[\d.]+(?:e[-+]?\d+)?)")
# The file names its font and does not hold it, so it lists others that are no wider.
_FONTS = "Inter, Helvetica, Arial, sans-serif"

ElementTree.register_namespace("", _SVG.strip("{}"))
ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")


def portable(content: bytes) -> bytes:
    root = ElementTree.fromstring(content)
    for group in root.iter():
        if "font-family" in group.attrib:
            group.set("font-family", _FONTS)
        if group.tag == f"{_SVG}image":
            _sharpen(group)
        group[:] = [
            child for child in group if child.get("d") != "" and (child.tag != f"{_SVG}g" or len(child))
        ]
        for shape in group:
            if shape.attrib.pop("vector-effect", "") == "non-scaling-stroke" and "transform" in group.attrib:
                _fix_stroke(shape, group)
    for group in root.iter(f"{_SVG}g"):
        if transform := group.attrib.pop("transform", ""):
            for shape in group:
                shape.attrib.setdefault("transform", transform)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True)


def _fix_stroke(shape: ElementTree.Element, group: ElementTree.Element) -> None:
    """Qt gives lines in the data's units with widths in pixels, by an attribute that few programs know."""
    transform = QTransform(*map(float, group.attrib["transform"].removeprefix("matrix(")[:-1].split(",")))

    def in_pixels(pair: re.Match[str]) -> str:
        return "{:.2f},{:.2f}".format(*transform.map(float(pair[1]), float(pair[2])))  # type: ignore[misc]

    if name := next((name for name in ("d", "points") if name in shape.attrib), None):
        shape.set(name, _PAIR.sub(in_pixels, shape.attrib[name]))
        shape.set("transform", "scale(1)")
    else:
        width = float(group.get("stroke-width", 1)) / (abs(transform.determinant()) ** 0.5 or 1)
        shape.set("stroke-width", f"{width:.6g}")


def _sharpen(element: ElementTree.Element) -> None:
    """A map has one pixel for each cell, and viewers blur what they enlarge."""
    kind, _, data = element.attrib[_LINK].partition(",")
    image, buffer = QImage.fromData(base64.b64decode(data)), QBuffer()
    sides = (side * max(1, _MAP_PIXELS // side) for side in (image.width(), image.height()))
    image.scaled(*sides).save(buffer, "PNG")  # type: ignore[call-overload]
    element.set(_LINK, f"{kind},{base64.b64encode(buffer.data().data()).decode()}")
