"""The product with a weight that is not trained."""

from typing import Any

import torch
from torch import Tensor


class FrozenProduct(torch.autograd.Function):
    """numpy's BLAS is a fifth quicker than torch's on AMD processors."""

    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor) -> Tensor:
        context.weight = weight.numpy()
        return torch.from_numpy(x.detach().numpy() @ context.weight.T)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return torch.from_numpy(gradient.contiguous().numpy() @ context.weight), None
