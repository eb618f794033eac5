"""Loading a GGUF file. `llama_cpp.Llama` cannot keep off AMX, and maps no file that has a LoRA."""

import ctypes
import logging
from pathlib import Path

import llama_cpp
from llama_cpp._internals import LlamaContext, LlamaModel

BATCH = 512


def model_parameters(gpu_layers: int) -> llama_cpp.llama_model_params:
    parameters: llama_cpp.llama_model_params = llama_cpp.llama_model_default_params()
    parameters.n_gpu_layers = gpu_layers
    # GCC 12 miscompiles the kernels for Intel's AMX, which then kill the process, and a build does not name its
    # compiler. Other CPUs keep their repacked weights.
    parameters.use_extra_bufts = b"AMX" not in llama_cpp.llama_print_system_info()
    return parameters


def open_model(path: Path, gpu_layers: int) -> LlamaModel:
    logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL + 1)
    llama_cpp.llama_backend_init()
    return LlamaModel(path_model=str(path), params=model_parameters(gpu_layers), verbose=False)


def open_context(model: LlamaModel, adapter: Path | None, threads: int, tokens: int) -> LlamaContext:
    """Closing the model frees the context and the adapter too."""
    parameters = llama_cpp.llama_context_default_params()
    parameters.n_ctx, parameters.n_batch, parameters.n_ubatch = tokens, BATCH, BATCH
    parameters.n_threads = parameters.n_threads_batch = threads
    parameters.flash_attn_type = llama_cpp.LLAMA_FLASH_ATTN_TYPE_DISABLED
    context = LlamaContext(model=model, params=parameters, verbose=False)
    if adapter:
        lora = llama_cpp.llama_adapter_lora_init(model.model, str(adapter).encode())
        adapters, scales = (llama_cpp.llama_adapter_lora_p_ctypes * 1)(lora), (ctypes.c_float * 1)(1)
        if not lora or llama_cpp.llama_set_adapters_lora(context.ctx, adapters, 1, scales):
            raise ValueError(f"{adapter} does not fit the model")
    return context
