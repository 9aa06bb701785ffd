"""What cheap cameras and bad light do to a picture."""
import math

import cv2
import numpy as np

from photos import Array

# As in the library, the network sees a picture less its mean, in fortieths of its standard deviation.
LEVELS_A_DEVIATION, LEAST_DEVIATION = 40, 6


def standardise(pixels: Array) -> Array:
    mean, deviation = (value.item() for value in cv2.meanStdDev(pixels))
    levels = np.rint((np.arange(256) - mean) * LEVELS_A_DEVIATION / max(deviation, LEAST_DEVIATION)).clip(-128, 127)
    result: Array = cv2.LUT(pixels, (levels / LEVELS_A_DEVIATION).astype(np.float32))
    return result


def log_uniform(random: np.random.Generator, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def expose(pixels: Array, gamma: float, gain: float, offset: float = 0) -> Array:
    levels = ((np.arange(256) / 255) ** gamma * gain * 255 + offset).clip(0, 255)
    result: Array = cv2.LUT(pixels, levels.astype(np.uint8))
    return result


def light_unevenly(pixels: Array, random: np.random.Generator) -> Array:
    light = np.exp(random.normal(0, 0.45, (3, 4))).astype(np.float32)
    result: Array = cv2.multiply(pixels, cv2.resize(light, pixels.shape[::-1]), dtype=cv2.CV_8U)
    return result


def smear(pixels: Array, random: np.random.Generator) -> Array:
    kernel = np.zeros((7, 7), np.float32)
    x, y = (int(value) for value in random.integers(-3, 4, 2))
    cv2.line(kernel, (3 - x, 3 - y), (3 + x, 3 + y), 1)
    result: Array = cv2.filter2D(pixels, -1, kernel / kernel.sum())
    return result


def degrade(pixels: Array, random: np.random.Generator) -> Array:
    if random.random() < 0.3:
        pixels = light_unevenly(pixels, random)
    if random.random() < 0.7:
        gain = log_uniform(random, 1, 2.2) if random.random() < 0.25 else log_uniform(random, 0.3, 1)
        pixels = expose(pixels, log_uniform(random, 0.55, 1.9), gain)
    if random.random() < 0.2:
        pixels = cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.5, 1.3))
    elif random.random() < 0.1:
        pixels = smear(pixels, random)
    if random.random() < 0.06:
        # A night camera's few levels, with as much noise as is left when its frame has been shrunk.
        dark = pixels / log_uniform(random, 6, 25) + random.normal(0, random.uniform(0.4, 1.1), pixels.shape)
        pixels = (dark * 6).clip(0, 255).astype(np.uint8)
    elif random.random() < 0.25:
        noise = random.standard_normal(pixels.shape, np.float32) * random.uniform(1, 5)
        pixels = cv2.add(pixels, noise, dtype=cv2.CV_8U)
    if random.random() < 0.12:
        pixels = cv2.imdecode(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, random.integers(25, 80)])[1], 0)
    return pixels
