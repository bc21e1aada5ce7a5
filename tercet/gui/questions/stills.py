"""Questions about still frames."""

from collections.abc import Sequence

from tercet.gui.document import Document
from tercet.gui.questions.choices import ChoicesView, Tile
from tercet.gui.widgets.picture import Picture
from tercet.workflow.sources.cache import frame_file


class StillsView(ChoicesView):
    def __init__(self, document: Document) -> None:
        self.pictures = [Picture() for _ in range(3)]
        super().__init__(document, self.pictures)

    def show_items(self, tiles: Sequence[Tile], items: Sequence[int]) -> None:
        pictures, document = self.pictures[-len(items) :], self.document
        loaded = [
            picture.show_file(frame_file(document.path, document.study, item))
            for picture, item in zip(pictures, items, strict=True)
        ]
        self.ready = all(loaded)
        if self.ready:
            self.aspect = max(each.image.width() / each.image.height() for each in pictures)
        else:
            self.media_missing.emit()
