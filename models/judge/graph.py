"""DeBERTa-v3-base as an ONNX graph with 8-bit weights. Its publisher offers no ONNX file, so this writes one.

Plain rounding ruins this model, in which a few weights and activations are fifty times larger than the rest. So the
strongest directions of each matrix stay in float32, and what is left is spread evenly before it is rounded.
MatMulNBits would need less of this care, but on AVX2 it is no quicker than float32.

A change to what the graph computes needs a new `FOLDER` in graph_files.py.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, helper, numpy_helper

Floats = NDArray[np.float32]

_LAYERS, _HEADS, _WIDTH = 12, 12, 768
_HEAD_WIDTH = _WIDTH // _HEADS
_EPSILON = 1e-7
_MICROSOFT = "com.microsoft"

_EXACT_RANK = 16

# A Hadamard matrix. Turning both sides of a product by it spreads large values over a block, and changes no result.
_BLOCK = 64
_ROTATION = np.array(
    [[(-1) ** (row & column).bit_count() / math.sqrt(_BLOCK) for column in range(_BLOCK)] for row in range(_BLOCK)],
    np.float32,
)


def strongest(weights: Floats) -> tuple[Floats, Floats]:
    """The matrix's strongest directions, found by power iteration, in the shape of an adapter."""
    down = np.random.default_rng(0).standard_normal((weights.shape[1], _EXACT_RANK), np.float32)
    for _ in range(4):
        down = np.linalg.qr(weights.T @ (weights @ down)).Q
    return down, (weights @ down).T


def _rounded(weights: Floats) -> tuple[NDArray[np.int8], Floats]:
    """A matrix turned and in 8 bits, with a scale for each output."""
    turned = (weights.reshape(-1, _BLOCK) @ _ROTATION).reshape(weights.shape)
    # AVX2 adds neighbouring products in 16 bits, which overflow if two weights come to more than 128.
    sums = turned[:, ::2] + turned[:, 1::2]
    scales = np.maximum(abs(turned).max(1), abs(sums).max(1)) / 127
    return np.rint(turned / scales[:, None]).astype(np.int8).T, scales


class _Writer:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, weight: Callable[[str], Floats]) -> None:
        self._weight = weight
        self._model = helper.make_model(
            helper.make_graph([], "deberta", [], []),
            ir_version=9,
            opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid(_MICROSOFT, 1)],
        )
        self._graph = self._model.graph
        self._rotation = self._constant(_ROTATION)
        self._rows = self._input("rows", TensorProto.INT64, "rows")
        self._picks = self._input("picks", TensorProto.INT64, _HEADS, "tokens", "tokens")

    def _input(self, name: str, kind: int, *shape: int | str | None) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def _output(self, name: str, x: str) -> None:
        self._graph.node.append(helper.make_node("Identity", [x], [name]))
        self._graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))

    def _constant(self, values: Any) -> str:
        name = f"constant{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(values), name))
        return name

    def _op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        result = f"{kind}{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(kind, names, [result], **attributes))
        return result

    def _affine(self, name: str) -> tuple[Floats, Floats]:
        return self._weight(f"{name}.weight"), self._weight(f"{name}.bias")

    def _normalise(self, x: str, name: str) -> str:
        return self._op("LayerNormalization", x, *self._affine(f"{name}.LayerNorm"), epsilon=_EPSILON)

    def _project(self, x: str, *names: str) -> list[str]:
        """By each named matrix and its adapter. Every token is rounded to 8 bits on a scale of its own."""
        op, step, zero = self._op, np.float32(1 / 127), np.uint8(128)
        matrices = {name: self._affine(name) for name in names}
        width = matrices[names[0]][0].shape[1]
        turned = op("Reshape", op("MatMul", op("Reshape", x, [-1, _BLOCK]), self._rotation), [-1, width])
        peak = op("ReduceMax", op("Abs", turned), [1])
        rounded = op("QuantizeLinear", op("Mul", turned, op("Reciprocal", peak)), step, zero)
        results = []
        for name, (weights, bias) in matrices.items():
            down, up = strongest(weights)
            matrix, scales = _rounded(weights - up.T @ down.T)
            y = op("MatMulIntegerToFloat", rounded, matrix, step, scales, zero, domain=_MICROSOFT)
            # The strongest directions go out, and come back joined with an adapter: once, and not for every case.
            self._output(f"{name}.down.exact", self._constant(down))
            self._output(f"{name}.up.exact", self._constant(up))
            low = op("MatMul", x, self._input(f"{name}.down", TensorProto.FLOAT, width, None))
            low = op("Gemm", low, self._input(f"{name}.up", TensorProto.FLOAT, None, len(bias)), bias)
            results.append(op("Add", op("Mul", y, peak), low))
        return results

    def _positions(self, relative: Floats, name: str) -> str:
        """Projected here, once, and so without an adapter."""
        weights, bias = self._affine(name)
        table = (relative @ weights.T + bias).reshape(-1, _HEADS, _HEAD_WIDTH).swapaxes(0, 1)
        return self._op("Cast", self._op("Gather", table.astype(np.float16), self._rows, axis=1), to=TensorProto.FLOAT)

    def _attend(self, x: str, relative: Floats, name: str) -> str:
        op = self._op

        def products(a: str, b: str) -> str:
            return op("FusedMatMul", a, b, transB=1, alpha=(3 * _HEAD_WIDTH) ** -0.5, domain=_MICROSOFT)

        query, key, value = (
            op("Transpose", op("Reshape", y, [-1, _HEADS, _HEAD_WIDTH]), perm=[1, 0, 2])
            for y in self._project(x, f"{name}.query_proj", f"{name}.key_proj", f"{name}.value_proj")
        )
        to_position = products(query, self._positions(relative, f"{name}.key_proj"))
        from_position = products(self._positions(relative, f"{name}.query_proj"), key)
        scores = op(
            "Sum",
            products(query, key),
            op("GatherElements", to_position, self._picks, axis=2),
            op("GatherElements", from_position, self._picks, axis=1),
        )
        mixed = op("MatMul", op("Softmax", scores), value)
        return op("Reshape", op("Transpose", mixed, perm=[1, 0, 2]), [-1, _WIDTH])

    def write(self) -> ModelProto:
        op = self._op
        relative = self._weight("deberta.encoder.rel_embeddings.weight")
        scale, shift = self._affine("deberta.encoder.LayerNorm")
        spread = np.sqrt(relative.var(1, keepdims=True) + _EPSILON)
        relative = (relative - relative.mean(1, keepdims=True)) / spread * scale + shift

        x = self._normalise(self._input("embedded", TensorProto.FLOAT, "tokens", _WIDTH), "deberta.embeddings")
        for layer in range(_LAYERS):
            name = f"deberta.encoder.layer.{layer}"
            mixed = self._attend(x, relative, f"{name}.attention.self")
            [mixed] = self._project(mixed, f"{name}.attention.output.dense")
            x = self._normalise(op("Add", x, mixed), f"{name}.attention.output")
            [inner] = self._project(x, f"{name}.intermediate.dense")
            [outer] = self._project(op("Gelu", inner), f"{name}.output.dense")
            x = self._normalise(op("Add", x, outer), f"{name}.output")

        first = op("Gelu", op("Gemm", op("Gather", x, [0]), *self._affine("pooler.dense"), transB=1))
        self._output("first", first)
        self._output("mean", op("ReduceMean", x, [0]))
        self._output("entailment", op("Gemm", first, *self._affine("classifier"), transB=1))
        return self._model


def write_graph(weight: Callable[[str], Floats]) -> ModelProto:
    """From the publisher's weights, by name."""
    return _Writer(weight).write()
