"""What is found, with the fields of the JSON reports. Coordinates are pixels from the picture's top left corner."""
from dataclasses import dataclass
from typing import Literal


@dataclass(slots=True)
class Point:
    x: float
    y: float


@dataclass(slots=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float


@dataclass(slots=True)
class Head:
    """A circle that includes the ears. Unless `seen`, it is only where the head probably is."""
    x: float
    y: float
    radius: float
    seen: bool


@dataclass(slots=True)
class Cat:
    id: int | None
    """The same through a visit; None without tracking."""
    score: float
    entered: bool
    """Whether its enter event has been sent."""
    name: str | None
    """Only from a model that has been taught names, when it is sure."""
    zones: list[str]
    body: Box
    head: Head
    belly: Point
    tilt: float | None
    """The slope of the line through the eyes, in degrees, clockwise, if the head is seen."""


@dataclass(slots=True)
class Event:
    type: Literal["enter", "leave", "zone-enter", "zone-leave"]
    id: int
    name: str | None
    zone: str | None
    duration: float | None
    """For leave and zone-leave, in seconds."""
    best_pts: float | None
    """For leave: the frame with the best score."""


@dataclass(slots=True)
class Report:
    frame: int
    pts: float | None
    fresh: bool
    """False if the frame was not searched, and its poses are carried over."""
    width: int
    height: int
    cats: list[Cat]
    events: list[Event]
    source: str | None
    time: str | None
    """When a live frame arrived, in UTC."""
    zones: dict[str, list[Point]]
    """The corners of the stream's zones, in pixels."""
