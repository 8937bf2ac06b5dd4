"""The labels of plots in menus and lists. It does not import pyqtgraph, so it is cheap at start-up."""


def plot_label(name: str) -> str:
    return "ROC" if name == "roc" else name.replace("-", " ").capitalize()
