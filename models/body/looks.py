"""The section "looks": the pretrained network as it is, and a map from its pooled channels to what sets a cat apart."""
import struct

import cv2
import numpy as np
import torch
from torch import Tensor

from camera import degrade, log_uniform, standardise
from export import as_list, byte_layers
from network import Backbone
from photos import BOX, Array, Photo, sizes

# looks_level.cpp has the same three.
SIDE, SPREAD, SIZE = 160, 0.25, 256
# How much each stage counts. The early ones see the coat, and the late ones the build.
STAGE_WEIGHTS = (0.3, 0.5, 0.7, 0.5, 1)
# Directions in which the crops vary more than this many times the mean are evened out.
SHRINKAGE = 3
CROPS, RANGE_CROPS = 6000, 200
# In pixels: the smallest that a camera is taken to show an animal.
LEAST_SIZE = 32


def crops_of(photos: list[Photo], seed: int) -> Tensor:
    """What detection hands on: mostly animals, and some parts of anything, as small and poor as cameras show them."""
    random = np.random.default_rng(seed)

    def crop(photo: Photo) -> Array:
        boxes = [box for box in photo.animals[:, BOX].clip(0) if sizes(box) >= LEAST_SIZE]
        if boxes and random.random() < 0.8:
            box = boxes[random.integers(len(boxes))]
        else:
            size, share = np.array(photo.pixels.shape[::-1]), random.uniform(0.15, 0.5, 2)
            corner = random.uniform(0, 1 - share) * size
            box = np.concatenate([corner, corner + share * size + 1])
        left, top, right, bottom = box.astype(int)
        side = round(log_uniform(random, LEAST_SIZE, 2 * SIDE))
        seen = cv2.resize(photo.pixels[top:bottom, left:right], (side, side), interpolation=cv2.INTER_AREA)
        return standardise(cv2.resize(degrade(seen, random) if random.random() < 0.5 else seen, (SIDE, SIDE)))
    return torch.from_numpy(np.stack([crop(photos[i]) for i in random.integers(len(photos), size=CROPS)]))[:, None]


def pooled(values: Tensor) -> Tensor:
    side = values.shape[2]
    bell = (-(((torch.arange(side) + 0.5) / side - 0.5) / SPREAD).square() / 2).exp()
    return (values * torch.outer(bell, bell)).sum((2, 3)) / bell.sum().square()


@torch.no_grad()  # type: ignore[misc]
def looks_section(photos: list[Photo], seed: int) -> bytes:
    network, crops = Backbone().eval(), crops_of(photos, seed)
    layers, byte_maps = byte_layers(network, crops[:RANGE_CROPS], [])
    batches = [[pooled(maps[stage]) for stage in network.stages] for maps in map(network.maps, crops.split(20))]
    # Each feature as the library has it, and the factor that gives it its stage's weight.
    features, factors = [], []
    for stage, weight, parts in zip(network.stages, STAGE_WEIGHTS, zip(*batches)):
        steps, zero = byte_maps[stage].steps, byte_maps[stage].zero
        levels = torch.cat(parts) / steps + zero
        feature, unit = (levels.sqrt(), steps.sqrt()) if zero == 0 else (levels, steps)
        features.append(feature)
        factors.append(weight * unit / (feature * unit).var(0).sum().sqrt())
    every, factor = torch.cat(features, 1), torch.cat(factors)
    mean = every.mean(0)
    variances, directions = torch.linalg.eigh((every * factor).T.cov().double())
    projection = factor[:, None] * (directions / (variances + SHRINKAGE * variances.mean()).sqrt())[:, -SIZE:].float()
    scales = projection.abs().amax(1).clamp(min=1e-12) / 127
    weights = (projection / scales[:, None]).round().to(torch.int8)
    records = [struct.pack("<2f", *pair) + row.numpy().tobytes() for *pair, row in zip(mean, scales, weights)]
    return b"".join([layers, as_list(torch.tensor(network.stages, dtype=torch.int16)), struct.pack("<I", len(records)),
                     *records])
