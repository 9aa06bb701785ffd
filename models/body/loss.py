"""What the network is asked to say of a batch of views."""
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

import network
import photos
from views import View

CELLS_AN_ANIMAL = 9
# The finer cells answer for animals under the first size, and the coarser for those over the second.
FINE_UNDER, COARSE_OVER = 56, 26


def area(boxes: Tensor) -> Tensor:
    return (boxes[..., 2:] - boxes[..., :2]).clamp(min=0).prod(-1)


def overlaps(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """Intersection over union, and the union's area."""
    shared = area(torch.cat([a[..., :2].maximum(b[..., :2]), a[..., 2:].minimum(b[..., 2:])], -1))
    union = area(a) + area(b) - shared + 1e-6
    return shared / union, union


def box_loss(found: Tensor, true: Tensor) -> Tensor:
    """Generalised intersection over union (Rezatofighi et al., 2019)."""
    overlap, union = overlaps(found, true)
    hull = area(torch.cat([found[..., :2].minimum(true[..., :2]), found[..., 2:].maximum(true[..., 2:])], -1))
    return 2 - overlap - union / hull


def part_loss(outputs: Tensor, found: Tensor, animals: Tensor) -> Tensor:
    """The belly and the head are placed within the box that the cell gives, in shares of its sides."""
    middle, extent = (found[:, :2] + found[:, 2:]) / 2, found[:, 2:] - found[:, :2]
    size = area(animals[:, photos.BOX]).sqrt()
    total = torch.zeros(len(outputs))
    for weight, output, label in ((4, network.BELLY, photos.BELLY), (1.5, network.HEAD, photos.HEAD)):
        error = (middle + outputs[:, output] * extent - animals[:, label].nan_to_num()).norm(dim=1) / size
        total = total + weight * error * animals[:, label.start].isfinite()
    radius = (animals[:, photos.RADIUS] / area(found).sqrt()).log()
    return total + 0.5 * (outputs[:, network.RADIUS] - radius.nan_to_num()).abs() * radius.isfinite()


def head_loss(outputs: Tensor, animals: Tensor, owner: Tensor, inside: Tensor, grid: tuple[Tensor, Tensor]) -> Tensor:
    """Most animals have no head labelled, and their cells are left out."""
    (centres, strides), labelled = grid, animals[:, photos.RADIUS].isfinite()
    known = torch.zeros(outputs.shape[:2]).index_add_(0, owner, (inside & ~labelled[:, None]).float()) == 0
    heads, radii, views = animals[labelled, photos.HEAD], animals[labelled, photos.RADIUS, None], owner[labelled]
    suited = torch.where(strides == min(network.STRIDES), radii < FINE_UNDER / 4, radii > COARSE_OVER / 4)
    spread = (0.45 * radii).maximum(0.6 * strides)
    nearness = (-(heads[:, None] - centres).square().sum(-1) / 2 / spread ** 2).exp() * suited
    targets = torch.zeros(known.shape).scatter_reduce_(0, views[:, None].expand_as(nearness), nearness, "amax")
    logits = outputs[..., network.ON_HEAD]
    entropy = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    head, cell = (nearness > 0.35).nonzero(as_tuple=True)
    said = outputs[views[head], cell]
    error = ((said[:, network.TO_HEAD] - (heads[head] - centres[cell]) / radii[head]).abs().sum(1) +
             2 * (said[:, network.HEAD_SIZE] - (radii[head, 0] / strides[cell]).log()).abs())
    share = nearness / nearness.sum(1, keepdim=True).clamp(min=1)
    return (0.6 * entropy * (logits.sigmoid() - targets).abs() * known).sum() + 4 * (error * share[head, cell]).sum()


def batch_loss(outputs: Tensor, views: list[View]) -> tuple[Tensor, Tensor]:
    """The loss, and how wrong each view's worst cell or cat is, from 0 to 1.

    An animal is given to the cells that already score and box it best (Feng et al., 2021), and a score learns the
    overlap of its box (Li et al., 2020).
    """
    centres, strides = network.cells(*views[0].pixels.shape[::-1])
    animals = torch.from_numpy(np.concatenate([view.animals for view in views])).float()
    owner = torch.repeat_interleave(torch.tensor([len(view.animals) for view in views]))
    true, kind = animals[:, None, photos.BOX], animals[:, photos.KIND].long()
    logits, found = outputs[..., network.SCORES], network.boxes(outputs, centres, strides)

    with torch.no_grad():
        scores, size = logits.sigmoid(), area(true).sqrt()
        inside = ((centres > true[..., :2]) & (centres < true[..., 2:])).all(-1)
        doubtful = inside & (kind == photos.IGNORED)[:, None]
        ignored = torch.zeros(scores.shape[:2]).index_add_(0, owner, doubtful.float())
        suited = torch.where(strides == min(network.STRIDES), size < FINE_UNDER, size > COARSE_OVER)
        overlap = overlaps(found[owner], true)[0] * (inside & suited & (kind != photos.IGNORED)[:, None])
        merit = scores[owner, :, kind.clamp(max=1)].sqrt() * overlap ** 4
        merit *= merit >= merit.topk(CELLS_AN_ANIMAL).values[:, -1:]
        quality = merit / merit.amax(1, keepdim=True).clamp(min=1e-12) * overlap.amax(1, keepdim=True)
        claims = overlap * (merit > 0)
        best = torch.zeros(scores.shape[:2]).scatter_reduce_(0, owner[:, None].expand_as(claims), claims, "amax")
        animal, cell = ((claims > 0) & (claims == best[owner])).nonzero(as_tuple=True)
        view, weights = owner[animal], quality[animal, cell]
        targets = torch.zeros_like(scores)
        targets[view, cell, kind[animal]] = weights
        counted = (ignored == 0) | (best > 0)
        wrong = ((scores - targets)[..., photos.CAT].abs() * counted).amax(1)

    entropy = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    focal = entropy * (logits.sigmoid() - targets).abs() ** 1.5 * counted[..., None] * torch.tensor([1.5, 0.5])
    placing = 2 * box_loss(found[view, cell], true[animal, 0]) * torch.where(kind[animal] == photos.CAT, 1, 0.4)
    parts = part_loss(outputs[view, cell], found[view, cell].detach(), animals[animal])
    total = focal.sum() + ((placing + parts) * weights).sum()
    total += head_loss(outputs, animals, owner, inside, (centres, strides))
    return total / weights.sum().clamp(min=len(views)), wrong
