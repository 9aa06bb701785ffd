"""Boxes the people in cat-free photos. They are what a camera sees most, so the network must be shown them often."""
import json
from pathlib import Path

import cv2
import torch
from transformers import AutoModelForObjectDetection

from photos import FIELDS, OTHER_ANIMAL, Photo

TEACHER = "facebook/detr-resnet-50"
# The teacher needs no more pixels than this for people who are large enough to be taken for a cat.
SIDE, LEAST_SHARE, LEAST_SCORE = 288, 0.12, 0.85


@torch.no_grad()  # type: ignore[misc]
def find_people(photos: list[Photo]) -> dict[str, list[list[float]]]:
    teacher = AutoModelForObjectDetection.from_pretrained(TEACHER).eval().to(torch.bfloat16)
    teacher.to(memory_format=torch.channels_last)
    found = {}
    for photo in photos:
        grey = torch.from_numpy(cv2.resize(photo.pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA))
        levels = ((grey / 255 - 0.45) / 0.225).to(torch.bfloat16)
        result = teacher(levels[None, :, :, None].repeat(1, 1, 1, 3).permute(0, 3, 1, 2))
        scores, boxes = result.logits[0].softmax(1)[:, teacher.config.label2id["person"]], result.pred_boxes[0].float()
        centres, sides = boxes[(scores > LEAST_SCORE) & (boxes[:, 2:].prod(1) > LEAST_SHARE ** 2)].tensor_split(2, 1)
        corners = torch.cat([centres - sides / 2, centres + sides / 2], 1).clamp(0, 1)
        found[str(photo.path)] = (corners * torch.tensor(photo.pixels.shape[::-1] * 2)).tolist()
    return found


def add_people(photos: list[Photo], folders: list[str], cache: Path) -> None:
    """They count as other animals."""
    chosen = [photo for photo in photos if photo.path.parent.name in folders and not len(photo.animals)]
    if not cache.exists():
        cache.write_text(json.dumps(find_people(chosen)))
    found = json.loads(cache.read_text())
    for photo in chosen:
        for box in found[str(photo.path)]:
            photo.add(OTHER_ANIMAL, dict(zip(FIELDS, map(str, box))))
            photo.shows_people = True
