"""A box in a video's picture, in pixels as a player shows it: upright, from the top left."""

import re
from pathlib import Path
from typing import NamedTuple

from tercet.errors import InputError
from tercet.io.media.streams import refusal

SMALLEST = 16


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def __str__(self) -> str:
        return ",".join(map(str, self))

    @classmethod
    def parsed(cls, text: str) -> Box | None:
        if not text:
            return None
        if not re.fullmatch(r"(\s*-?\d{1,9}\s*,){3}\s*-?\d{1,9}\s*", text):
            raise InputError(f'A box is four whole numbers, X,Y,WIDTH,HEIGHT, and "{text}" is not.')
        return cls(*map(int, text.split(",")))

    def check(self, video: Path, width: int, height: int) -> None:
        if min(self.width, self.height) < SMALLEST:
            raise refusal(video, f"the box {self} is less than {SMALLEST} pixels wide or high")
        if min(self.x, self.y, width - self.x - self.width, height - self.y - self.height) < 0:
            size = f"{width} x {height}"
            raise refusal(video, f"the box {self} reaches outside its picture of {size}")
