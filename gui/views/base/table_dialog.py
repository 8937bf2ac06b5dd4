"""Shows the numbers of any plot on screen."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QDialog, QLabel, QTableWidget, QTableWidgetItem, QVBoxLayout, QWidget

from gui.plots.plot import Plot
from gui.plots.tables import table_of
from gui.theme import px


class TableDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Plot as a table")
        self._plots: Sequence[Plot] = ()
        self.plot, self.table = QComboBox(), QTableWidget()
        self.plot.setAccessibleName("Plot")
        self.plot.setToolTip("The plot whose numbers are shown")
        self.plot.activated.connect(self._fill)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setTabKeyNavigation(False)
        self.table.verticalHeader().hide()
        self._empty = QLabel("This plot gives no numbers just now.")
        column = QVBoxLayout(self)
        for widget in (self.plot, self._empty, self.table):
            column.addWidget(widget)
        self.resize(px(760), px(480))

    def show_plot(self, plots: Sequence[Plot], plot: Plot) -> None:
        self._plots = plots
        self.plot.clear()
        self.plot.addItems([each.title.text() for each in plots])
        self.plot.setCurrentIndex(plots.index(plot))
        self._fill(plots.index(plot))
        self.open()
        self.table.setFocus()

    def _fill(self, place: int) -> None:
        header, *rows = table_of(self._plots[place]) or [[]]
        self._empty.setVisible(not rows)
        self.table.setAccessibleName(self.plot.currentText())
        self.table.setRowCount(len(rows))
        self.table.setColumnCount(len(header))
        self.table.setHorizontalHeaderLabels(header)
        for row, cells in enumerate(rows):
            for column, text in enumerate(cells):
                self.table.setItem(row, column, QTableWidgetItem(text))
        self.table.resizeColumnsToContents()
