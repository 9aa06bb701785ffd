"""The section "looks": the pretrained network as it is, and a map from its pooled channels to what sets a cat apart."""
import struct

import cv2
import numpy as np
import torch
from torch import Tensor

from camera import standardise
from export import as_list, byte_layers
from network import Backbone
from photos import BOX, CAT, KIND, Array, Photo, sizes

# looks_level.cpp has the same three.
SIDE, SPREAD, SIZE = 160, 0.25, 256
# How much each stage counts. The early ones see the coat, and the late ones the build.
STAGE_WEIGHTS = (0.3, 0.5, 0.7, 0.5, 1)
# Directions in which cats vary more than this many times the mean are evened out.
SHRINKAGE = 10
CATS, RANGE_CATS, STRANGERS = 5000, 200, 1500
LEAST_SIZE = 48


def crops_of(photos: list[Photo], seed: int) -> Tensor:
    boxes = [(photo, animal[BOX]) for photo in photos for animal in photo.animals
             if animal[KIND] == CAT and sizes(animal[BOX]) >= LEAST_SIZE]

    def crop(photo: Photo, box: Array) -> Array:
        left, top, right, bottom = box.clip(0).astype(int)
        return standardise(cv2.resize(photo.pixels[top:bottom, left:right], (SIDE, SIDE), interpolation=cv2.INTER_AREA))
    chosen = np.random.default_rng(seed).permutation(len(boxes))[:CATS]
    return torch.from_numpy(np.stack([crop(*boxes[i]) for i in chosen]))[:, None]


def pooled(values: Tensor) -> Tensor:
    side = values.shape[2]
    bell = (-(((torch.arange(side) + 0.5) / side - 0.5) / SPREAD).square() / 2).exp()
    return (values * torch.outer(bell, bell)).sum((2, 3)) / bell.sum().square()


def in_bytes(rows: Tensor) -> tuple[Tensor, Tensor]:
    steps = rows.abs().amax(1).clamp(min=1e-12) / 127
    return (rows / steps[:, None]).round().to(torch.int8), steps


@torch.no_grad()  # type: ignore[misc]
def looks_section(photos: list[Photo], seed: int) -> bytes:
    network, crops = Backbone().eval(), crops_of(photos, seed)
    layers, byte_maps = byte_layers(network, crops[:RANGE_CATS], [])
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
    weights, scales = in_bytes(projection)
    strangers = in_bytes((every[:STRANGERS] - mean) @ projection)[0]
    records = [struct.pack("<2f", *pair) + row.numpy().tobytes() for *pair, row in zip(mean, scales, weights)]
    return (layers + as_list(torch.tensor(network.stages, dtype=torch.int16)) + struct.pack("<I", len(records)) +
            b"".join(records) + struct.pack("<I", len(strangers)) + bytes(strangers.contiguous().numpy().tobytes()))
