"""The window. Qt and pyqtgraph are used here only."""
