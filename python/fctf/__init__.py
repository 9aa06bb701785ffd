"""Finds cats and their poses in pictures and video.

An image is an array of uint8 or uint16: (height, width) for grey, or with 3 or 4 channels in the `order` "bgr", as
OpenCV has them, or "rgb". It is read where it lies, unless its columns are reversed or transposed. Other threads run
during a search; those that share one Detector or Stream take turns.
"""
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._native import Error, __version__
from ._reports import Box, Cat, Event, Head, Point, Report

__all__ = ["Box", "Cat", "Detector", "Error", "Event", "Head", "Point", "Report", "Stream", "__version__", "draw"]

_Order = Literal["bgr", "rgb"]
_Path = str | os.PathLike[str]


def _bytes_of(model: _Path | None) -> bytes | None:
    return None if model is None else os.fsencode(model)


class Detector:
    """Finds cats in independent pictures, with a model's file or else the built-in model.

    `threshold` is the lowest score reported. The radii are those of the heads sought, in pixels; 0 follows the
    picture's size. With 0 `threads`, every core searches.
    """

    def __init__(self, model: _Path | None = None, *, threshold: float = 0.5, min_radius: float = 0,
                 max_radius: float = 0, threads: int = 0) -> None:
        self._native = _native.Detector(_bytes_of(model), (threshold, min_radius, max_radius, threads))

    def detect(self, image: ArrayLike, *, order: _Order = "bgr") -> list[Cat]:
        """The cats, best score first."""
        return self._native.detect(np.asarray(image), order)


class Stream:
    """Finds and follows the cats of one video. The options are those of Detector, and fctfdetect's properties.

    `region` is (x, y, width, height) in pixels, and `mask` a grey or boolean picture that is stretched over the frame.
    `zones` has each name's corners, in fractions of the frame's size, or is text such as "door=0,0,0.5,0,0.5,1".
    """

    def __init__(self, model: _Path | None = None, *, threshold: float = 0.5, min_radius: float = 0,
                 max_radius: float = 0, threads: int = 0, track: bool = True, motion_gate: bool = True,
                 interval: int = 1, region: tuple[float, float, float, float] | None = None,
                 mask: ArrayLike | None = None, source: str = "", leave_after: float = 0,
                 zones: str | Mapping[str, Sequence[tuple[float, float]]] = "") -> None:
        self._native = _native.Stream(
            _bytes_of(model), (threshold, min_radius, max_radius, threads), track, motion_gate, interval, region,
            None if mask is None else np.ascontiguousarray(mask), os.fsencode(source), leave_after,
            zones if isinstance(zones, str) else list(zones.items()))

    def process(self, image: ArrayLike, pts: float | None = None, *, duration: float = 1 / 30, live: bool = False,
                order: _Order = "bgr") -> Report:
        """Takes the next frame. One without a `pts`, in seconds, comes `duration` after the last.

        A `live` frame, from a camera, is never held up for long: it gets earlier poses if its own are late.
        """
        return self._native.process(np.asarray(image), order, pts, duration, live)

    def restart(self) -> None:
        """Ends every visit, as for a seek. The next report has their leave events."""
        self._native.restart()

    def finish(self) -> Report:
        """Ends every visit at the end of the video. The report has only events."""
        return self._native.finish()


def draw(image: NDArray[np.uint8] | NDArray[np.uint16], found: Report | Iterable[Cat], *, order: _Order = "bgr",
         labels: bool = True, boxes: bool = False, colour: tuple[int, int, int] | None = None,
         line_width: float = 0) -> None:
    """Paints cats, or a report's cats and zones, into the array itself. `colour` is red, green and blue."""
    cats, zones = (found.cats, found.zones) if isinstance(found, Report) else (found, {})
    _native.draw(image, order, cats, zones, labels, boxes, colour, line_width)
