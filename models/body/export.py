"""Turns networks into bytes, as sections of a model file. docs/architecture.md has the layout."""
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from camera import LEVELS_A_DEVIATION
from network import Backbone, Layer, Network

MAX_WEIGHT = 64
# What each output's 256 levels span, in their order. The last output is spare.
OUTPUT_RANGES = ([(-9, 4)] * 2 + [(-2, 4)] * 4 + [(-0.7, 0.7)] * 4 + [(-3.5, 0.5)] +
                 [(-9, 4), (-2, 2), (-2, 2), (-2, 4), (-1, 1)])


@dataclass
class ByteMap:
    """A value is its byte, less the zero, times its channel's step."""
    levels: Tensor
    steps: Tensor
    zero: int


def as_list(values: Tensor) -> bytes:
    content: bytes = values.contiguous().numpy().tobytes()
    return struct.pack("<I", values.numel()) + content


def by_channel(values: Tensor) -> Tensor:
    return values[:, None, None]


def folded(layer: Layer) -> Tensor:
    """The weights, times the scale of the normalisation."""
    weights, norm = layer.convolution.weight, layer.norm
    if isinstance(norm, torch.nn.Identity):
        return weights
    return weights * (norm.weight / (norm.running_var + norm.eps).sqrt())[:, None, None, None]


def rounded(weights: Tensor, inputs: Tensor | None) -> tuple[Tensor, Tensor]:
    """Whole weights, and each output's step. Given the inputs, the later weights make up for the error of each
    (Frantar et al., 2022)."""
    steps = weights.flatten(1).abs().amax(1).clamp(min=1e-12) / MAX_WEIGHT
    exact = weights.flatten(1) / steps[:, None]
    if inputs is not None:
        covariance = inputs.T.cov()
        covariance += torch.eye(len(covariance)) * (0.02 * covariance.diag().mean() + 1e-6)
        spread = torch.linalg.cholesky(covariance.double().inverse(), upper=True).float()
        for i in range(exact.shape[1]):
            error = exact[:, i] - exact[:, i].round().clamp(-MAX_WEIGHT, MAX_WEIGHT)
            exact[:, i:] -= torch.outer(error / spread[i, i], spread[i, i:])
    return exact.round().clamp(-MAX_WEIGHT, MAX_WEIGHT).view_as(weights), steps


def quantise(layer: Layer, exact: list[Tensor], maps: list[ByteMap], is_output: bool) -> tuple[bytes, ByteMap]:
    """The layer's record and its map. `exact` has the unrounded maps, whose ranges and means it keeps."""
    convolution, source = layer.convolution, maps[layer.source]
    kernel, stride, depthwise = convolution.kernel_size[0], convolution.stride[0], convolution.groups > 1
    wanted = layer.norm(convolution(exact[layer.source]))
    result = layer.finish(wanted.clone(), exact)
    exact.append(result)
    if is_output:
        lows, highs = torch.tensor(OUTPUT_RANGES).T
        zero, steps, origins = 0, (highs - lows) / 255, lows
    else:
        # Other pictures go a little further than these, and further still in a channel that these hardly stir.
        reach = result.abs().amax((0, 2, 3))
        zero = 0 if layer.rectified else 128
        steps = reach.clamp(min=0.15 * float(reach.median()) + 1e-6) * 1.05 / (255 - zero)
        origins = -zero * steps

    weights = folded(layer) * (source.steps[:, None, None, None] if depthwise else by_channel(source.steps))
    inputs = source.levels.permute(0, 2, 3, 1).flatten(0, 2)[::3] if kernel == 1 else None
    weights, weight_steps = rounded(weights, inputs)
    padded = functional.pad(source.levels, [kernel // 2] * 4, value=source.zero)
    sums = functional.conv2d(padded, weights, stride=stride, groups=convolution.groups)
    scales = weight_steps / steps
    biases = (wanted.mean((0, 2, 3)) - origins) / steps - sums.mean((0, 2, 3)) * scales
    levels, added_scales = sums * by_channel(scales), torch.zeros(0)
    if layer.added is not None:
        added = maps[layer.added]
        added_scales = added.steps / steps
        biases -= added.zero * added_scales
        levels += functional.interpolate(added.levels, levels.shape[2:]) * by_channel(added_scales)
    record = struct.pack("<4B2H", kernel, stride, depthwise, zero, layer.source, layer.added or 0)
    record += as_list(weights.permute(0, 2, 3, 1).to(torch.int8))
    record += b"".join(map(as_list, (scales, biases, added_scales)))
    return record, ByteMap((levels + by_channel(biases)).round().clamp(0, 255), steps, zero)


@torch.no_grad()  # type: ignore[misc]
def byte_layers(network: Backbone, pictures: Tensor, outputs: list[int]) -> tuple[bytes, list[ByteMap]]:
    """The list of layers, and their maps. The pictures, a few hundred standardised views, set each channel's range."""
    exact = [pictures]
    maps = [ByteMap((pictures * LEVELS_A_DEVIATION).round() + 128, torch.tensor([1 / LEVELS_A_DEVIATION]), 128)]
    records = struct.pack("<I", len(network.layers))
    for layer in network.layers:
        record, result = quantise(layer, exact, maps, len(maps) in outputs)
        records += record
        maps.append(result)
    return records, maps


def body_section(network: Network, pictures: Tensor) -> bytes:
    return b"".join([byte_layers(network, pictures, network.outputs)[0],
                     struct.pack("<3H", *network.outputs, network.borrowed),
                     *(struct.pack("<2f", *span) for span in OUTPUT_RANGES[:-1])])


def check_output(file: Path) -> None:
    if file.exists() and not file.read_bytes().startswith(b"FCTF"):
        raise SystemExit(f"{file}: this would overwrite a file that is not a model; choose another name")


def write_model(file: Path, sections: dict[str, bytes], origin: str) -> None:
    def text(content: bytes) -> bytes:
        return struct.pack("<I", len(content)) + content

    sections = sections | {"origin": text(origin.encode())}
    body = struct.pack("<I", len(sections)) + b"".join(text(tag.encode()) + text(sections[tag]) for tag in sections)
    draft = Path(f"{file}.{zlib.crc32(body):08x}.part")
    draft.write_bytes(b"FCTF\r\n\x1a\n" + struct.pack("<3I", 2, len(body), zlib.crc32(body)) + body)
    draft.replace(file)
