"""The toolbar: a tab for each lab, and the tools of the current one."""

from collections.abc import Sequence

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QTabBar, QToolBar, QWidget

from engine.labs import LABS
from gui.document import Document


class LabBar(QToolBar):
    def __init__(self, document: Document) -> None:
        super().__init__("Labs", movable=False)
        self.setObjectName("Labs")
        self.toggleViewAction().setVisible(False)
        self._document = document
        self._tools: Sequence[QAction] = ()
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Labs")
        for lab in LABS.values():
            self.tabs.setTabToolTip(self.tabs.addTab(lab.title), lab.question)
        self.tabs.currentChanged.connect(self._on_tab)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(self.tabs)
        self.addWidget(gap)
        self.show_lab(())

    def show_lab(self, tools: Sequence[QAction]) -> None:
        """Selects the tab of the document's lab, and shows `tools` in place of the last lab's."""
        self.tabs.setCurrentIndex(list(LABS).index(self._document.workspace.lab))
        for tool in self._tools:
            self.removeAction(tool)
        self.addActions(tools)
        self._tools = tools

    def _on_tab(self, place: int) -> None:
        lab = list(LABS)[place]
        if lab != self._document.workspace.lab:
            self._document.apply(lambda workspace: workspace.in_lab(lab))
