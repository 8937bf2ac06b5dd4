"""The marks of a class: a row for each file, the questions that were missed, and the written answers."""

from collections.abc import Sequence

from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QPlainTextEdit,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from engine.document.lesson import Lesson
from engine.homework.gradebook import marks_csv, records, summary, written_answers
from engine.homework.marking import HandIn
from gui.theme import px, rich


class MarksWindow(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.csv = b""
        self.table = QTableWidget()
        self.table.setWordWrap(False)
        self.table.setAccessibleName("Marks")
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setTabKeyNavigation(False)
        self.table.verticalHeader().hide()
        self.summary = QPlainTextEdit(readOnly=True, placeholderText="Nothing was marked.")
        self.written = QPlainTextEdit(readOnly=True, placeholderText="There are no written answers.")
        tabs = QTabWidget()
        for page, label in (
            (self.table, "&Marks"),
            (self.summary, "Most m&issed"),
            (self.written, "&Written answers"),
        ):
            tabs.addTab(page, label)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.save = buttons.addButton("&Save as CSV…", QDialogButtonBox.ButtonRole.ActionRole)
        column = QVBoxLayout(self)
        column.addWidget(tabs)
        column.addWidget(buttons)
        self.resize(1040, 540)

    def show_marks(self, lesson: Lesson, rows: Sequence[HandIn]) -> None:
        table, self.csv = records(lesson, rows), marks_csv(lesson, rows)
        # With many questions, the reason for a row's status would be out of sight at the end.
        names = list(dict.fromkeys(["file", "name", "status", "marks", "out_of", "remark", *table[0]]))
        self.table.setRowCount(len(table))
        self.table.setColumnCount(len(names))
        self.table.setHorizontalHeaderLabels([name.replace("_", " ").capitalize() for name in names])
        for row, record in enumerate(table):
            for column, name in enumerate(names):
                self.table.setItem(
                    row, column, QTableWidgetItem("" if record[name] is None else str(record[name]))
                )
            if remark := self.table.item(row, names.index("remark")):
                remark.setToolTip(rich(record["remark"]) if record["remark"] else "")
        self.table.resizeColumnsToContents()
        for column in range(len(names)):
            self.table.setColumnWidth(column, min(self.table.columnWidth(column), px(380)))
        self.summary.setPlainText(summary(lesson, rows))
        self.written.setPlainText(written_answers(lesson, rows))
        self.setWindowTitle(f"Marks: {lesson.title}" if lesson.title else "Marks")
        self.show()
        self.raise_()
