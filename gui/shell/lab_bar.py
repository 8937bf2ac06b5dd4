"""The toolbar: a tab for each lab, and the tools of the current one."""

from collections.abc import Sequence

from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QSizePolicy, QTabBar, QToolBar, QWidget

from engine.labs import TABS
from gui.document import Document
from gui.theme import px, text_width, theme

# Kept for the tools in every lab, so that the tabs do not change from one lab to the next.
_TOOLS_WIDTH = 345
_LEAST_PADDING, _USUAL_PADDING = 5, 11


class LabBar(QToolBar):
    """When room is short the tabs move closer, and then give way to a drop-down list."""

    def __init__(self, document: Document) -> None:
        super().__init__("Labs", movable=False)
        self.setObjectName("Labs")
        self.toggleViewAction().setVisible(False)
        self._document = document
        self._tools: Sequence[QAction] = ()
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Labs")
        for lab in TABS.values():
            self.tabs.setTabToolTip(self.tabs.addTab(lab.title), lab.question)
        self.tabs.currentChanged.connect(self._on_tab)
        self.list = QComboBox(maxVisibleItems=len(TABS))
        self.list.setAccessibleName("Lab")
        self.list.setToolTip("Go to a lab")
        self.list.addItems([lab.title for lab in TABS.values()])
        self.list.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.list.activated.connect(self.tabs.setCurrentIndex)
        self.tabs.currentChanged.connect(self.list.setCurrentIndex)
        self.list.hide()
        self._padding = _USUAL_PADDING
        self.labs = QWidget()
        row = QHBoxLayout(self.labs)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.tabs)
        row.addWidget(self.list)
        theme.scaled.connect(self._fit)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(self.labs)
        self.addWidget(gap)
        self.show_lab(())

    def show_lab(self, tools: Sequence[QAction]) -> None:
        """Selects the tab of the document's lab, and shows `tools` in place of the last lab's."""
        self.tabs.setCurrentIndex(list(TABS).index(self._document.workspace.lab))
        for tool in self._tools:
            self.removeAction(tool)
        self.addActions(tools)
        self._tools = tools

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        spare = self.width() - px(_TOOLS_WIDTH) - sum(text_width(lab.title) + 2 for lab in TABS.values())
        padding = min(spare // (2 * len(TABS)), _USUAL_PADDING)
        shown, hidden = (self.tabs, self.list) if padding >= _LEAST_PADDING else (self.list, self.tabs)
        shown.show()
        if self.window().focusWidget() is hidden:
            shown.setFocus()
        hidden.hide()
        if _LEAST_PADDING <= padding != self._padding:
            self._padding = padding
            self.tabs.setStyleSheet(f"QTabBar::tab {{ padding: 5px {padding}px; }}")

    def _on_tab(self, place: int) -> None:
        lab = list(TABS)[place]
        if lab != self._document.workspace.lab:
            self._document.apply(lambda workspace: workspace.in_lab(lab))
