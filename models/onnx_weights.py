"""The weights in an ONNX file, where they lie. The `onnx` package would copy all 90 MB to give them."""

import mmap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Field numbers of onnx.proto: ModelProto.graph, GraphProto.initializer, and those of TensorProto.
_GRAPH, _INITIALIZER = 7, 5
_DIMENSION, _TYPE, _NAME, _RAW_DATA = 1, 2, 8, 9
_FLOAT = 1
_NUMBER, _BYTES = 0, 2


def _number(data: memoryview, place: int) -> tuple[int, int]:
    """A protobuf varint, and the place after it."""
    value = 0
    for count, byte in enumerate(data[place : place + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, place + count + 1
    raise ValueError("A number is cut short.")


def _fields(message: memoryview) -> Iterator[tuple[int, Any]]:
    place = 0
    while place < len(message):
        key, place = _number(message, place)
        value, place = _number(message, place)
        if key & 7 == _NUMBER:
            yield key >> 3, value
        elif key & 7 == _BYTES and place + value <= len(message):
            yield key >> 3, message[place : place + value]
            place += value
        else:
            raise ValueError("A field is malformed.")


def read(path: Path) -> dict[str, NDArray[np.float32]]:
    """The tensors of floats, by name and in the file's order."""
    with path.open("rb") as file:
        model = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    found = {}
    for number, tensor in _fields(dict(_fields(model))[_GRAPH]):
        if number == _INITIALIZER:
            fields = list(_fields(tensor))
            about = dict(fields)
            if about[_TYPE] == _FLOAT:
                shape = [size for field, size in fields if field == _DIMENSION]
                found[bytes(about[_NAME]).decode()] = np.frombuffer(about[_RAW_DATA], "<f4").reshape(shape)
    return found
