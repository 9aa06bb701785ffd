#!/usr/bin/env python3
"""Trains the body network. After an interruption, the same command goes on from its last checkpoint."""
import argparse
import copy
import time
import zlib
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

from camera import standardise
from export import body_section, check_output, write_model
from looks import looks_section
from loss import batch_loss
from network import Network
from people import add_people
from photos import Photo, read_photos
from views import View, Views

# Each step takes the next of these: a size, and how many views. The square ones are second looks.
BATCHES = (((256, 192), 24), ((288, 160), 24), ((128, 128), 48), ((288, 224), 20), ((192, 256), 24), ((128, 128), 48))
# A step changes a weight by about this share of its layer's typical one.
BORROWED_RATE, NEW_RATE = 0.004, 0.012
WARM_UP, CHECKPOINT_EVERY = 400, 500
# For the last steps the statistics are fixed, as they are in use; until then each size of batch has its own.
FIXED_STATISTICS_FROM = 0.88
# The first layers have the largest maps and the fewest weights. Once they are used to grey they stop learning.
EARLY_LAYERS, EARLY_STEPS = 5, 1000
# These set the range of each channel when the network is turned into bytes.
RANGE_VIEWS = 200


def draw(views: Views, step: int) -> list[View]:
    size, count = BATCHES[step % len(BATCHES)]
    return [views.close_up(size) if size[0] == size[1] else views.frame(size) for _ in range(count)]


def as_tensor(batch: list[View]) -> Tensor:
    pictures = torch.from_numpy(np.stack([standardise(view.pixels) for view in batch]))
    return pictures[..., None].permute(0, 3, 1, 2)


def make_optimiser(network: Network) -> torch.optim.Optimizer:
    groups = []
    for index, layer in enumerate(network.layers):
        rate = BORROWED_RATE if index < network.borrowed else NEW_RATE
        for weights in (weights for weights in layer.parameters() if weights.requires_grad):
            typical = float(weights.detach().square().mean().sqrt()) if weights.dim() > 1 else 0.15
            peak = rate * (typical if index < network.borrowed else max(typical, 0.05))
            groups.append({"params": [weights], "peak": peak, "weight_decay": 0.02 if weights.dim() > 1 else 0})
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)


def learn(photos: list[Photo], steps: int, seed: int, checkpoint: Path) -> Network:
    """Returns the running average of the weights, which is steadier than the last ones."""
    torch.manual_seed(seed)
    difficulty: dict[Photo, float] = {}
    views = Views(photos, np.random.default_rng(seed), difficulty)
    network = Network()
    network.narrow_stem(as_tensor(draw(views, 0)))
    average, optimiser, first = copy.deepcopy(network), make_optimiser(network), 0
    parts = {"network": network, "average": average, "optimiser": optimiser}
    if checkpoint.exists():
        state = torch.load(checkpoint)
        for name, part in parts.items():
            part.load_state_dict(state[name])
        first = state["step"]
        difficulty.update((photo, state["difficulty"].get(str(photo.path), 0.4)) for photo in photos)
        views.random = np.random.default_rng([seed, first])

    losses, started = [], time.monotonic()
    current, averaged = ([value for value in part.state_dict().values() if value.is_floating_point()]
                         for part in (network, average))
    for step in range(first, steps):
        network.train(step < FIXED_STATISTICS_FROM * steps)
        if step >= EARLY_STEPS:
            network.layers[:EARLY_LAYERS].requires_grad_(False).eval()
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min((step + 1) / WARM_UP, 1, 1.4 * (1 - step / steps))
        batch = draw(views, step)
        with torch.autocast("cpu", torch.bfloat16):
            outputs = network(as_tensor(batch))
        loss, wrong = batch_loss(outputs, batch)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 10, foreach=True)
        optimiser.step()
        losses.append(loss.item())
        for view, error in zip(batch, wrong.tolist()):
            if view.subject:
                difficulty[view.subject] = (difficulty.get(view.subject, 0.4) + error) / 2
        if step % 5 == 0:
            for mean, value in zip(averaged, current):
                mean.lerp_(value, max(0.01, 20 / (step + 20)))
        if (step + 1) % CHECKPOINT_EVERY == 0 or step + 1 == steps:
            state = {name: part.state_dict() for name, part in parts.items()}
            state.update(step=step + 1, difficulty={str(photo.path): value for photo, value in difficulty.items()})
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            left = (time.monotonic() - started) / len(losses) * (steps - step - 1) / 60
            print(f"step {step + 1} of {steps}: loss {np.mean(losses):.3f}, {left:.0f} minutes left", flush=True)
            losses, started = [], time.monotonic()
    average.eval()
    return average


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, nargs="+")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--steps", type=int, default=37000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--people", nargs="+", metavar="FOLDER", help="the folders of cat-free photos that show people",
                        default=["coco", "flickr8k", "imagenet", "osie", "vietnam-street", "voc"])
    arguments = parser.parse_args()
    output = arguments.output
    check_output(output)
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    photos = [photo for labels in arguments.labels for photo in read_photos(labels) if not photo.set_aside]
    # Other labels or settings must not go on from this run's state.
    run = zlib.crc32(repr((arguments.steps, arguments.seed, arguments.people,
                           [(photo.path, photo.animals.tobytes()) for photo in photos])).encode())
    people, checkpoint = (Path(f"{output}.{run:08x}.{kind}") for kind in ("people", "checkpoint"))
    add_people(photos, arguments.people, people)
    network = learn(photos, arguments.steps, arguments.seed, checkpoint)
    views = Views(photos, np.random.default_rng(arguments.seed), {})
    pictures = as_tensor([views.frame((256, 192)) for _ in range(RANGE_VIEWS)])
    origin = f"the body network, {arguments.steps} steps, seed {arguments.seed}"
    sections = {"body": body_section(network, pictures), "looks": looks_section(photos, arguments.seed)}
    write_model(output, sections, origin)
    people.unlink()
    checkpoint.unlink()


if __name__ == "__main__":
    main()
