"""New views of the photos. Most are portraits, which a camera never takes, so cats are also moved into scenes."""
import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from camera import degrade, expose, log_uniform
from photos import (BELLY, BOX, CAT, COLUMNS, HEAD, IGNORED, KIND, OTHER_ANIMAL, RADIUS, Array, Photo, sizes)

# An animal of which less is in view is neither a positive nor a negative.
LEAST_VISIBLE = 0.22
LEAST_SIZE = 11
CIRCLE = np.array([(math.cos(angle), math.sin(angle)) for angle in np.linspace(0, 2 * math.pi, 16, endpoint=False)])
# Between an ellipse and its box, as a cat is: turning the box's own corners would leave it too loose.
ROUNDED_BOX = np.sign(CIRCLE) * np.abs(CIRCLE) ** 0.7


@dataclass
class View:
    pixels: Array
    animals: Array
    # The photo that the view's loss says most about.
    subject: Photo | None = field(default=None)


class Pool:
    """Draws photos, more often those that the network still gets wrong."""

    def __init__(self, photos: list[Photo], weights: list[float], difficulty: dict[Photo, float]) -> None:
        self.photos, self.weights, self.difficulty = photos, np.array(weights), difficulty
        self.queue: list[int] = []

    def draw(self, random: np.random.Generator) -> Photo:
        if not self.queue:
            weights = self.weights * [0.2 + self.difficulty.get(photo, 0.4) for photo in self.photos]
            self.queue = random.choice(len(weights), 2000, p=weights / weights.sum()).tolist()
        return self.photos[self.queue.pop()]


def worth(photo: Photo) -> float:
    """Whole cats in their surroundings are what cameras see, and the rarest photos; so are labelled parts."""
    cats = photo.animals[photo.animals[:, KIND] == CAT]
    share = float(sizes(cats[:, BOX]).max()) / math.sqrt(photo.pixels.size)
    parts = 3 if np.isfinite(cats[:, HEAD]).any() else 1.7 if np.isfinite(cats[:, BELLY]).any() else 1
    return float(np.interp(share, (0.35, 0.6, 0.95), (3.5, 1.7, 0.5))) * parts


def sideways(photo: Photo) -> float:
    """The share of its views that are on their side or upside down. People then look most like cats."""
    return 0.4 if photo.shows_people else 0.2


def warp(pixels: Array, matrix: Array, size: tuple[int, int]) -> Array:
    """Halves first, as the library's pyramid does. The matrix maps corners of pixels, not their centres."""
    linear = matrix[:, :2]
    while abs(np.linalg.det(linear)) < 0.3 and min(pixels.shape) > 3:
        pixels = cv2.resize(pixels[:pixels.shape[0] & ~1, :pixels.shape[1] & ~1], None, fx=0.5, fy=0.5,
                            interpolation=cv2.INTER_AREA)
        linear = linear * 2
    centred = np.column_stack([linear, matrix[:, 2] + linear.sum(1) / 2 - 0.5])
    result: Array = cv2.warpAffine(pixels, centred, size, borderMode=cv2.BORDER_REPLICATE)
    return result


def mapping(linear: Array, source: Array, target: Array) -> Array:
    return np.column_stack([linear, target - linear @ source])


def moved(animals: Array, matrix: Array, window: Array) -> Array:
    """The labels after a warp, cut to a window."""
    linear, shift = matrix[:, :2].T, matrix[:, 2]
    low, high = animals[:, None, 1:3], animals[:, None, 3:5]
    edge = ((low + high) / 2 + ROUNDED_BOX * (high - low) / 2) @ linear + shift
    whole = np.concatenate([edge.min(1), edge.max(1)], 1)
    result = animals.copy()
    result[:, BOX] = whole.clip(np.tile(window[:2], 2), np.tile(window[2:], 2))
    result[:, BELLY] = animals[:, BELLY] @ linear + shift
    result[:, HEAD] = animals[:, HEAD] @ linear + shift
    result[:, RADIUS] *= math.sqrt(abs(np.linalg.det(linear)))
    size = sizes(result[:, BOX])
    visible = (size / sizes(whole).clip(1e-3)) ** 2
    result[(visible < LEAST_VISIBLE) | (size < LEAST_SIZE), KIND] = IGNORED
    result[visible < 0.85, BELLY] = np.nan
    result[((result[:, HEAD] < window[:2]) | (result[:, HEAD] > window[2:])).any(1), HEAD.start:] = np.nan
    kept: Array = result[size > 0]
    return kept


class Views:
    def __init__(self, photos: list[Photo], random: np.random.Generator, difficulty: dict[Photo, float]) -> None:
        self.random = random
        cats = [photo for photo in photos if photo.has(CAT)]
        cat_free = [photo for photo in photos if not photo.has(CAT) and not photo.has(IGNORED)]
        animals = [photo for photo in cat_free if photo.has(OTHER_ANIMAL) and not photo.shows_people]
        people = [photo for photo in cat_free if photo.shows_people]
        scenes = [photo for photo in cat_free if not photo.has(OTHER_ANIMAL)]
        if not (cats and animals and people and scenes and any(photo.outlines for photo in cats)):
            raise SystemExit("the labels need cats, outlines, other animals, people and scenes with none of them")
        self.cats = Pool(cats, [worth(photo) for photo in cats], difficulty)
        self.animals = Pool(animals, [1] * len(animals), difficulty)
        self.people = Pool(people, [1] * len(people), difficulty)
        self.scenes = Pool(scenes, [1] * len(scenes), difficulty)
        self.outlines = [(photo, outline) for photo in cats for outline in photo.outlines
                         if cv2.contourArea(outline) > 50 ** 2]

    def frame(self, size: tuple[int, int]) -> View:
        """What the search of a whole frame sees."""
        choice = self.random.random()
        if choice < 0.42:
            view = self.filled(self.draw(0.61, 0.17, 0.18), size, None)
        else:
            view = self.filled(self.scenes.draw(self.random), size, None)
            if choice < 0.74:
                for _ in range(self.random.integers(1, 5)):
                    self.add_inset(view)
            elif choice < 0.94:
                for _ in range(self.random.integers(1, 5)):
                    self.add_cutout(view, log_uniform(self.random, 18, 170), self.random.uniform(0.03, 0.97, 2))
        return self.finished(view)

    def close_up(self, size: tuple[int, int]) -> View:
        """What a second look at a candidate sees."""
        side = size[0] * log_uniform(self.random, 0.4, 0.8)
        if self.random.random() < 0.87:
            return self.finished(self.filled(self.draw(0.48, 0.22, 0.2), size, side))
        view = self.filled(self.scenes.draw(self.random), size, side)
        self.add_cutout(view, side, self.random.normal(0.5, 0.08, 2))
        return self.finished(view)

    def draw(self, cats: float, animals: float, people: float) -> Photo:
        """By those shares; the rest are scenes."""
        choice = np.searchsorted(np.cumsum([cats, animals, people]), self.random.random())
        return (self.cats, self.animals, self.people, self.scenes)[choice].draw(self.random)

    def finished(self, view: View) -> View:
        if self.random.random() < 0.2:
            self.hide_a_part(view)
        view.pixels = degrade(view.pixels, self.random)
        return view

    def turn(self, degrees: float, upset: float) -> Array:
        """A random mirror, stretch and turn. Cameras are mounted on their sides, and look down from ceilings."""
        angle = math.radians(self.random.normal(0, degrees))
        if self.random.random() < upset:
            angle += math.pi / 2 * self.random.integers(1, 4)
        stretch = math.exp(self.random.normal(0, 0.08))
        rotation = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
        result: Array = rotation * [stretch if self.random.random() < 0.5 else -stretch, 1 / stretch]
        return result

    def target(self, photo: Photo) -> Array:
        """The box of one of its animals, or else any box."""
        boxes = photo.animals[photo.animals[:, KIND] != IGNORED, BOX]
        if len(boxes):
            box: Array = boxes[self.random.integers(len(boxes))]
            return box
        extent = np.array(photo.pixels.shape[::-1])
        half = extent.min() * log_uniform(self.random, 0.07, 0.45)
        centre = self.random.uniform(half, extent - half)
        return np.concatenate([centre - half, centre + half])

    def filled(self, photo: Photo, size: tuple[int, int], side: float | None) -> View:
        """A part of one photo, about an animal which gets this side if the photo has room."""
        canvas, extent = np.array(size), np.array(photo.pixels.shape[::-1])
        box = self.target(photo)
        linear = self.turn(12 if self.random.random() < 0.35 else 0, sideways(photo))
        seen = np.abs(np.linalg.inv(linear)).round() @ canvas
        covering = float((seen / extent).max())
        centre = (box[:2] + box[2:]) / 2
        if side:
            scale = max(covering * 0.9, min(side / max(float(sizes(box)), 1), 3))
            centre = centre + self.random.normal(0, 0.08, 2) * seen / scale
        else:
            zoomed = self.random.random() < 0.4
            scale = covering * (log_uniform(self.random, 1, 1.9) if zoomed else log_uniform(self.random, 0.85, 1.1))
            centre = centre + self.random.uniform(-0.5, 0.5, 2) * seen / scale
        half = seen / scale / 2
        centre = centre.clip(np.minimum(half, extent - half), np.maximum(half, extent - half))
        matrix = mapping(linear * scale, centre, canvas / 2)
        pixels = warp(photo.pixels, matrix, size)
        if photo.shows_people and self.random.random() < 0.4:
            # Dark clothes leave only a silhouette, as a black cat does.
            pixels = expose(pixels, self.random.uniform(1.8, 3.5), self.random.uniform(1.2, 2.5))
        return View(pixels, moved(photo.animals, matrix, np.array([0, 0, *size])), photo)

    def add_inset(self, view: View) -> None:
        """Lays a small photo on the view. Cat-free ones are laid too, so that an edge says nothing."""
        photo = self.draw(0.54, 0.18, 0.18)
        box, canvas = self.target(photo), np.array(view.pixels.shape[::-1])
        scale = min(log_uniform(self.random, 20, 135) / max(float(sizes(box)), 1), 1.5)
        linear = self.turn(6, sideways(photo)) * scale
        matrix = mapping(linear, (box[:2] + box[2:]) / 2, self.random.uniform(0, 1, 2) * canvas)
        margins = self.random.uniform(0.15, 0.9, 4) * sizes(box) * [-1, -1, 1, 1]
        around = (box + margins).clip(0, np.tile(photo.pixels.shape[::-1], 2))
        corners = around.reshape(2, 2) @ matrix[:, :2].T + matrix[:, 2]
        window = np.concatenate([corners.min(0), corners.max(0)]).clip(0, np.tile(canvas, 2)).round().astype(int)
        width, height = (int(length) for length in window[2:] - window[:2])
        if min(width, height) < 8 or self.covers(view, window, 0.12):
            return
        view.animals = np.concatenate([view.animals, moved(photo.animals, matrix, window)])
        matrix[:, 2] -= window[:2]
        fade = 1 if self.random.random() < 0.25 else self.random.uniform(0.03, 0.14) * min(width, height) + 1
        across, down = ((np.minimum(np.arange(n), np.arange(n)[::-1]) + 1) / fade for n in (width, height))
        opacity = np.outer(down.clip(0, 1), across.clip(0, 1))
        self.blend(view, window, warp(photo.pixels, matrix, (width, height)), opacity)

    def add_cutout(self, view: View, side: float, place: Array) -> None:
        """Lays a cat on the view by its outline; or, so that a cut says nothing, that shape from a cat-free photo."""
        photo, outline = self.outlines[self.random.integers(len(self.outlines))]
        box, canvas = np.concatenate([outline.min(0), outline.max(0)]), np.array(view.pixels.shape[::-1])
        linear = self.turn(180 if self.random.random() < 0.25 else 10, 0) * min(side / float(sizes(box)), 1.6)
        matrix = mapping(linear, outline.mean(0), place * canvas)
        points = outline @ linear.T + matrix[:, 2]
        window = np.concatenate([points.min(0) - 2, points.max(0) + 3]).clip(0, np.tile(canvas, 2)).astype(int)
        size = (int(window[2] - window[0]), int(window[3] - window[1]))
        if min(size) < 8 or self.covers(view, window, 0.3):
            return
        mask = np.zeros(size[::-1], np.uint8)
        cv2.fillPoly(mask, [((points - window[:2] - 0.5) * 16).astype(np.int32)], 255, shift=4)
        moments = cv2.moments(mask, True)
        if moments["m00"] < 0.25 * cv2.contourArea(points.astype(np.float32)) + 1:
            return
        if self.random.random() < 0.72:
            matrix[:, 2] -= window[:2]
            pixels = warp(photo.pixels, matrix, size)
            x, y, width, height = cv2.boundingRect(mask)
            cat = np.full((1, COLUMNS), np.nan, np.float32)
            cat[0, KIND], cat[0, BOX] = CAT, np.array([x, y, x + width, y + height]) + np.tile(window[:2], 2)
            cat[0, BELLY] = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5 + window[:2]
            view.animals = np.concatenate([view.animals, cat])
        else:
            pixels = self.filled(self.draw(0, 0, 0.5), size, 2 * side).pixels
        if self.random.random() < 0.25:
            # Fur near an infrared lamp is nearly white, whatever its colour.
            pixels = expose(pixels, self.random.uniform(0.35, 0.8), self.random.uniform(0.6, 1.4),
                            self.random.uniform(20, 130))
        else:
            pixels = expose(pixels, log_uniform(self.random, 0.7, 1.5), log_uniform(self.random, 0.6, 1.2))
        self.blend(view, window, pixels, cv2.GaussianBlur(mask, (0, 0), self.random.uniform(0.5, 1.3)) / 255)

    def hide_a_part(self, view: View) -> None:
        """Furniture and bowls hide parts of a cat, its face too."""
        canvas = np.array(view.pixels.shape[::-1])
        boxes = view.animals[:, BOX] if len(view.animals) else np.array([[0, 0, *canvas / 2]])
        box = boxes[self.random.integers(len(boxes))]
        extent = (box[2:] - box[:2]) * ((0.45, 0.45), (0.12, 1.5), (1.5, 0.12))[self.random.integers(3)]
        centre = self.random.uniform(box[:2], box[2:])
        window = np.concatenate([centre - extent / 2, centre + extent / 2]).clip(0, np.tile(canvas, 2)).astype(int)
        size = (int(window[2] - window[0]), int(window[3] - window[1]))
        if min(size) > 1:
            self.blend(view, window, self.filled(self.scenes.draw(self.random), size, 200).pixels, np.ones(size[::-1]))

    @staticmethod
    def covers(view: View, window: Array, share: float) -> bool:
        boxes = view.animals[:, BOX]
        hidden = boxes.clip(np.tile(window[:2], 2), np.tile(window[2:], 2))
        return bool((sizes(hidden) ** 2 > share * sizes(boxes) ** 2).any())

    @staticmethod
    def blend(view: View, window: Array, pixels: Array, opacity: Array) -> None:
        part = view.pixels[window[1]:window[3], window[0]:window[2]]
        weights = opacity.astype(np.float32)
        part[:] = cv2.blendLinear(pixels, np.ascontiguousarray(part), weights, 1 - weights)
        view.subject = None if len(view.animals) else view.subject
