"""A frozen matrix in 8 bits, forwards and backwards. On AVX2 that is nearly twice as quick as float32."""

from typing import Any

import torch
from torch import Tensor

# Turning both sides of a product by a Hadamard matrix spreads large values over a block, and changes no result.
_BLOCK = 64
_ROTATION = torch.tensor([[(-1) ** (row & column).bit_count() for column in range(_BLOCK)] for row in range(_BLOCK)])
_ROTATION = _ROTATION / _BLOCK**0.5
# AVX2 adds neighbouring products in 16 bits, which leaves one side only 7.
_INPUT_STEPS, _WEIGHT_STEPS = 63, 127


def _turned(rows: Tensor, steps: int) -> tuple[Tensor, Tensor]:
    """The rows in whole steps, and the size of each row's step."""
    turned = (rows.reshape(-1, _BLOCK) @ _ROTATION).reshape(rows.shape)
    step = torch.maximum(turned.amax(1), -turned.amin(1)).clamp_min(1e-20) / steps
    return turned.div_(step[:, None]).round_(), step


class _Product:
    def __init__(self, weight: Tensor) -> None:
        whole, self._steps = _turned(weight, _WEIGHT_STEPS)
        self._packed = torch.ops.onednn.qlinear_prepack(whole.to(torch.int8), None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)

    def __call__(self, x: Tensor) -> Tensor:
        whole, steps = _turned(x, _INPUT_STEPS)
        inputs = (whole.add_(_INPUT_STEPS).to(torch.uint8), 1.0, _INPUT_STEPS)
        weights = (self._packed, self._steps, self._zeros)
        y = torch.ops.onednn.qlinear_pointwise(*inputs, *weights, None, 1.0, 0, torch.float32, "none", [], "")
        return y.mul_(steps[:, None])


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, forwards: _Product, backwards: _Product) -> Tensor:
        context.backwards = backwards
        return forwards(x)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.backwards(gradient), None, None


class Rounded:
    def __init__(self, weight: Tensor) -> None:
        self._forwards, self._backwards = _Product(weight), _Product(weight.T)

    def __call__(self, x: Tensor) -> Tensor:
        return _Linear.apply(x, self._forwards, self._backwards)
