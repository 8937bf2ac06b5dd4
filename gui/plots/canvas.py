"""The surface of a plot: a box for the data, and an axis to its left and below it."""

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGraphicsGridLayout, QGraphicsScene, QSizePolicy

from gui.plots.ticks import PlainAxis

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major")


class Canvas(pg.GraphicsView):
    """Not a PlotWidget, each of which makes some fifty widgets for a menu, even with its menu off."""

    def __init__(self) -> None:
        super().__init__()
        self.item = pg.GraphicsWidget()
        self.box = pg.ViewBox(self.item, enableMouse=False, enableMenu=False)
        self.box.disableAutoRange()
        self.axes = {side: PlainAxis(side) for side in ("bottom", "left")}
        self.grid = QGraphicsGridLayout(self.item)
        self.grid.setSpacing(0)
        self.grid.addItem(self.box, 0, 1)
        for axis, cell in zip(self.axes.values(), ((1, 1), (0, 0)), strict=True):
            axis.linkToView(self.box)
            # Over an image, which is at 0.
            axis.setZValue(0.5)
            self.grid.addItem(axis, *cell)
        self.setCentralItem(self.item)

        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setAntialiasing(True)
        # The background is one colour, and not worth a pixmap for each plot.
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        # Nearly every item moves in every frame, so keeping track of where they are costs more than it saves.
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().setAutoFillBackground(False)
