"""The labelled photos that the body network learns from."""
import csv
import functools
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

CAT, OTHER_ANIMAL, IGNORED = 0, 1, 2
# The columns of an array of animals, one a row. What is not labelled is NaN.
KIND, BOX, BELLY, HEAD, RADIUS, COLUMNS = 0, slice(1, 5), slice(5, 7), slice(7, 9), 9, 10
FIELDS = ("body_left", "body_top", "body_right", "body_bottom", "belly_x", "belly_y", "head_x", "head_y", "head_radius")
SET_ASIDE_ONE_IN = 16


@dataclass(eq=False)
class Photo:
    path: Path
    set_aside: bool
    animals: Array = field(default_factory=lambda: np.zeros((0, COLUMNS), np.float32))
    outlines: list[Array] = field(default_factory=list)
    shows_people: bool = False

    @functools.cached_property
    def pixels(self) -> Array:
        grey: Array = cv2.imread(str(self.path), cv2.IMREAD_GRAYSCALE)
        if grey is None:
            raise SystemExit(f"{self.path}: not a picture")
        # That set's publisher added salt and pepper.
        if self.path.parent.name == "feral-noisy":
            grey = cv2.medianBlur(grey, 3)
        return grey

    def has(self, kind: int) -> bool:
        return bool((self.animals[:, KIND] == kind).any())

    def add(self, kind: int, row: dict[str, str]) -> None:
        animal = np.array([[kind, *(float(row.get(name) or "nan") for name in FIELDS)]], np.float32)
        if not np.isnan(animal[0, 1:]).all():
            self.animals = np.concatenate([self.animals, animal])


def sizes(boxes: Array) -> Array:
    """The square root of each box's area."""
    result: Array = np.sqrt((boxes[..., 2:] - boxes[..., :2]).clip(0).prod(-1))
    return result


def rows(file: Path) -> Iterator[dict[str, str]]:
    with open(file, newline="", encoding="utf-8-sig") as text:
        yield from csv.DictReader(text)


def read_photos(labels: Path) -> list[Photo]:
    """With the boxes of other-animals.csv and the polygons of outlines.csv, where those lie beside the labels."""
    photos: dict[str, Photo] = {}
    for row in rows(labels):
        # `fctf train` sets the same pictures aside, and calibrates on them.
        group = row.get("sequence") or Path(row["image"]).name
        photo = Photo(labels.parent / row["image"], zlib.crc32(group.encode()) % SET_ASIDE_ONE_IN == 0)
        photos.setdefault(row["image"], photo).add(IGNORED if row.get("ignore") == "1" else CAT, row)
    if (others := labels.with_name("other-animals.csv")).exists():
        for row in rows(others):
            photos[row["image"]].add(OTHER_ANIMAL, row)
    if (outlines := labels.with_name("outlines.csv")).exists():
        for row in rows(outlines):
            photos[row["image"]].outlines.append(np.array(row["points"].split(), np.float32).reshape(-1, 2))
    # A cat with no box would be learnt as background.
    return [photo for photo in photos.values() if not np.isnan(photo.animals[:, BOX]).any()]
