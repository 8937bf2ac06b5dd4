"""The marks of a class: a row for each file, each question's answers, and the questions that were missed."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLabel,
    QPlainTextEdit,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from engine.document.notes import asked, filled
from engine.homework.gradebook import Gradebook
from engine.homework.marking import exercises_of
from engine.messages import counted
from gui.lessons.note import NoteView
from gui.panels.choosers import Combo
from gui.shell.marking_table import MarkingTable
from gui.theme import px, rich


class MarksWindow(QDialog):
    book: Gradebook

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.table = QTableWidget()
        self.table.setWordWrap(False)
        self.table.setAccessibleName("Marks")
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setTabKeyNavigation(False)
        self.table.verticalHeader().hide()
        self.questions, self.question, self.answers = Combo(), NoteView(1), MarkingTable()
        self.questions.setAccessibleName("Question")
        self.question.setFixedHeight(px(110))
        self.summary = QPlainTextEdit(readOnly=True, placeholderText="Nothing was marked.")
        self.status = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        marking, self.tabs = QWidget(), QTabWidget()
        _column(marking, self.questions, self.question, self.answers)
        for page, label in (
            (self.table, "&Marks"),
            (marking, "By &question"),
            (self.summary, "Most m&issed"),
        ):
            self.tabs.addTab(page, label)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.roster, self.save, self.save_import, self.save_feedback = (
            buttons.addButton(label, QDialogButtonBox.ButtonRole.ActionRole)
            for label in ("&Roster…", "&Save as CSV…", "Save for the &grade book…", "Save the &feedback…")
        )
        self.roster.setToolTip("Open the class list, as Moodle or Canvas exports it, to see who is missing")
        self.save_import.setToolTip("The totals, for the grade book that the roster came from")
        for button in buttons.buttons():
            button.setProperty("autoDefault", False)
        _column(self, self.tabs, self.status, buttons)
        buttons.rejected.connect(self.reject)
        self.questions.activated.connect(self._show_question)
        self.answers.decided.connect(self._show_totals)
        self.resize(1100, 620)

    def show_marks(self, book: Gradebook) -> None:
        self.book, lesson = book, book.lesson
        self.questions.clear()
        for number in exercises_of(lesson):
            self.questions.addItem("", number)
        self.save_import.setEnabled(book.roster is not None)
        self._show_totals()
        self._show_question()
        self.setWindowTitle(f"Marks: {lesson.title}" if lesson.title else "Marks")
        self.show()
        self.raise_()

    def _show_question(self) -> None:
        number = self.questions.currentData()
        step = self.book.lesson.steps[number - 1]
        self.question.show_note(filled(asked(step.question, step.note), None))
        self.answers.show_question(self.book, number)

    def _show_totals(self, fault: str = "") -> None:
        book, table = self.book, self.book.records()
        # With many questions, the reason for a row's status would be out of sight at the end.
        names = list(dict.fromkeys(["name", "student_id", "status", "marks", "out_of", "remark", *table[0]]))
        self.table.setRowCount(len(table))
        self.table.setColumnCount(len(names))
        self.table.setHorizontalHeaderLabels(
            [name.replace("_", " ").capitalize().replace(" id", " ID") for name in names]
        )
        for row, record in enumerate(table):
            for column, name in enumerate(names):
                self.table.setItem(
                    row, column, item := QTableWidgetItem("" if record[name] is None else str(record[name]))
                )
                item.setToolTip(rich(record[name]) if name == "remark" and record[name] else "")
        self.table.resizeColumnsToContents()
        for column in range(len(names)):
            self.table.setColumnWidth(column, min(self.table.columnWidth(column), px(300)))
        self.summary.setPlainText(book.summary())
        waiting = book.waiting()
        for place, number in enumerate(exercises_of(book.lesson)):
            left = f" ({waiting[number]} to mark)" * bool(waiting[number])
            self.questions.setItemText(place, f"Q{number}: {book.lesson.steps[number - 1].title}{left}")
        left = f"{counted(waiting.total(), 'answer')} left for you to mark, under By question. " * bool(
            waiting
        )
        self.status.setText(
            fault or f"{left}Your marks and comments are saved as you go, in {book.decisions.path.name}."
        )


def _column(holder: QWidget, *widgets: QWidget) -> None:
    column = QVBoxLayout(holder)
    for widget in widgets:
        column.addWidget(widget)
