"""The body network: MobileNetV4-Conv-Small made grey, under a light feature pyramid."""
from typing import Any

import timm
import torch
from torch import Tensor, nn

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
# What each cell says. The library reads them in this order.
SCORES, SIDES, BELLY, HEAD, RADIUS, OUTPUTS = slice(0, 2), slice(2, 6), slice(6, 8), slice(8, 10), 10, 16
# A cell also says whether it lies on a head, how far off its centre is, and its radius. A body can only guess at those.
ON_HEAD, TO_HEAD, HEAD_SIZE = 11, slice(12, 14), 14
STRIDES = (16, 8)
STEM_CHANNELS = 16


class FixedDepthwise(torch.autograd.Function):  # type: ignore[misc]
    """A convolution of each channel alone that learns nothing. On a CPU, PyTorch's own gradient of a wide or strided
    one takes longer than the rest of the network; this one is another convolution."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weights: Tensor, stride: int) -> Tensor:
        context.weights, context.stride, context.shape = weights.to(inputs.dtype), stride, inputs.shape
        return nn.functional.conv2d(inputs, context.weights, None, stride, weights.shape[2] // 2, 1, len(weights))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        weights = context.weights.flip(2, 3)
        if context.stride > 1:
            spread = torch.empty(context.shape, dtype=gradient.dtype, memory_format=torch.channels_last).zero_()
            spread[..., ::context.stride, ::context.stride] = gradient
            gradient = spread
        return nn.functional.conv2d(gradient, weights, None, 1, weights.shape[2] // 2, 1, len(weights)), None, None


class Layer(nn.Module):  # type: ignore[misc]
    """The one kind that the library runs: a convolution of one earlier map, plus another, and a rectifier.

    Map 0 is the picture, and map i + 1 is layer i's. The added map is enlarged if it is coarser.
    """

    def __init__(self, convolution: nn.Conv2d, norm: nn.Module, source: int, added: int | None,
                 rectified: bool) -> None:
        super().__init__()
        self.convolution, self.norm = convolution, norm
        self.source, self.added, self.rectified = source, added, rectified

    def forward(self, maps: list[Tensor]) -> Tensor:
        inputs, weights = maps[self.source], self.convolution.weight
        if self.convolution.groups > 1 and not weights.requires_grad:
            return self.finish(self.norm(FixedDepthwise.apply(inputs, weights, self.convolution.stride[0])), maps)
        return self.finish(self.norm(self.convolution(inputs)), maps)

    def finish(self, sums: Tensor, maps: list[Tensor]) -> Tensor:
        if self.added is not None:
            added = maps[self.added]
            sums = sums + (added if added.shape == sums.shape else nn.functional.interpolate(added, scale_factor=2))
        return sums.relu_() if self.rectified else sums


class Backbone(nn.Module):  # type: ignore[misc]
    """The pretrained layers. `stages` has the last map of each stage."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList()
        backbone = timm.create_model(BACKBONE, pretrained=True, in_chans=1)
        self.borrow(backbone.conv_stem, backbone.bn1)
        self.stages = []
        for stage in backbone.blocks:
            for block in stage:
                start = len(self.layers)
                for part in (module for module in block.modules() if hasattr(module, "conv")):
                    self.borrow(part.conv, part.bn if hasattr(part, "bn") else part.bn1)
                self.layers[-1].added = start if block.has_skip else None
            self.stages.append(len(self.layers))

    def borrow(self, convolution: nn.Conv2d, norm: nn.Module) -> None:
        plain = nn.BatchNorm2d(norm.num_features)
        plain.load_state_dict(norm.state_dict())
        quick = convolution.groups == 1 or (convolution.kernel_size[0], convolution.stride[0]) == (3, 1)
        convolution.requires_grad_(quick)
        self.layers.append(Layer(convolution, plain, len(self.layers), None, isinstance(norm.act, nn.ReLU)))

    def maps(self, pictures: Tensor) -> list[Tensor]:
        maps = [pictures]
        for layer in self.layers:
            maps.append(layer(maps))
        return maps


class Network(Backbone):
    def __init__(self) -> None:
        super().__init__()
        self.borrowed, stages = len(self.layers), self.stages
        merged = self.grow(stages[2], 96, added=self.grow(stages[4], 96, rectified=False), rectified=False)
        mixed = self.grow(self.grow(self.grow(merged, None, rectified=False), 192), None)
        coarse = self.grow(self.grow(mixed, 96, added=merged, rectified=False), 96)
        merged = self.grow(stages[1], 48, added=self.grow(coarse, 48, rectified=False))
        fine = self.grow(self.grow(self.grow(merged, None), 48), None)
        self.outputs = [self.add_output(coarse), self.add_output(fine)]
        self.to(memory_format=torch.channels_last)

    def grow(self, source: int, outputs: int | None, added: int | None = None, rectified: bool = True) -> int:
        """Adds a 1x1 layer; or, without outputs, a 3x3 one on each channel alone. Returns its map."""
        inputs = self.layers[source - 1].convolution.out_channels
        convolution = (nn.Conv2d(inputs, outputs, 1, bias=False) if outputs else
                       nn.Conv2d(inputs, inputs, 3, padding=1, groups=inputs, bias=False))
        self.layers.append(Layer(convolution, nn.BatchNorm2d(convolution.out_channels), source, added, rectified))
        return len(self.layers)

    def add_output(self, source: int) -> int:
        convolution = nn.Conv2d(self.layers[source - 1].convolution.out_channels, OUTPUTS, 1)
        nn.init.normal_(convolution.weight, std=0.02)
        nn.init.zeros_(convolution.bias)
        convolution.bias.data[SCORES], convolution.bias.data[SIDES], convolution.bias.data[RADIUS] = -4, 1, -1.4
        convolution.bias.data[ON_HEAD] = -4
        self.layers.append(Layer(convolution, nn.Identity(), source, None, False))
        return len(self.layers)

    @torch.no_grad()  # type: ignore[misc]
    def narrow_stem(self, pictures: Tensor) -> None:
        """Half of the first layer's filters told colours apart. The next layer reads their best stand-ins."""
        stem, second = self.layers[0], self.layers[1]
        responses = stem.eval()([pictures]).permute(0, 2, 3, 1).flatten(0, 2).double()
        covariance, weights = responses.T.cov(), second.convolution.weight
        importance = weights.square().sum((0, 2, 3))
        unexplained, kept = covariance.clone(), []
        for _ in range(STEM_CHANNELS):
            best = int(((unexplained.square() @ importance.double()) / (unexplained.diag() + 1e-6)).argmax())
            unexplained -= torch.outer(unexplained[best], unexplained[best]) / unexplained[best, best]
            kept.append(best)
        stand_ins = torch.linalg.solve(covariance[kept][:, kept], covariance[kept]).float()
        second.convolution.weight = nn.Parameter(torch.einsum("oiyx,ki->okyx", weights, stand_ins))
        second.convolution.in_channels = stem.convolution.out_channels = STEM_CHANNELS
        stem.convolution.weight = nn.Parameter(stem.convolution.weight[kept])
        norm = nn.BatchNorm2d(STEM_CHANNELS)
        norm.load_state_dict({name: value[kept] if value.dim() else value
                              for name, value in stem.norm.state_dict().items()})
        stem.norm = norm
        self.to(memory_format=torch.channels_last)

    def forward(self, pictures: Tensor) -> Tensor:
        """By picture, cell and output."""
        maps = self.maps(pictures)
        return torch.cat([maps[output].permute(0, 2, 3, 1).flatten(1, 2) for output in self.outputs], 1).float()


def cells(width: int, height: int) -> tuple[Tensor, Tensor]:
    """Each cell's centre and stride, in the order of the network's result."""
    grids = [torch.cartesian_prod(torch.arange(height // stride), torch.arange(width // stride)).flip(1)
             for stride in STRIDES]
    strides = torch.cat([torch.full((len(grid),), float(stride)) for grid, stride in zip(grids, STRIDES)])
    return (torch.cat(grids) + 0.5) * strides[:, None], strides


def boxes(outputs: Tensor, centres: Tensor, strides: Tensor) -> Tensor:
    sides = outputs[..., SIDES].clamp(max=5).exp() * strides[..., None]
    return torch.cat([centres - sides[..., :2], centres + sides[..., 2:]], -1)
