"""Only the Qt plugins for a desktop. The others would bring GTK, QML and network libraries with them."""

from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

_WANTED = (
    *("qoffscreen", "qxcb", "qwayland", "qwindows", "qcocoa"),
    *("xdg-shell", "bradient", "qxdgdesktopportal"),
    *("composeplatforminputcontextplugin", "ibusplatforminputcontextplugin"),
    *("qsvg", "qsvgicon", "qjpeg"),
)

hiddenimports, binaries, datas = add_qt6_dependencies(__file__)
binaries = [
    (source, place)
    for source, place in binaries
    if "plugins" not in place or Path(source).stem.removeprefix("lib") in _WANTED
]
