"""The number type that the frozen weights are multiplied in."""

import torch

# Where the processor has bfloat16 instructions they are several times quicker, and elsewhere far slower.
FROZEN = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32  # noqa: SLF001
IN_8_BITS = torch.float32 == FROZEN and torch.backends.cpu.get_cpu_capability().startswith("AVX")
