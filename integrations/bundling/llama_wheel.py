"""A llama-cpp-python wheel that runs on other machines than this one."""

import hashlib
import logging
import os
import platform
import re
import shutil
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from ...base.errors import InvalidInput, Refused
from ...base.files import replacing
from ...base.paths import cache_folder
from .wheels import pip

_PATTERN = "llama_cpp_python-*.whl"
# OpenMP's library comes with a compiler, so the other machine may lack it. llama.cpp has threads of its own.
_SWITCHED_OFF = ("GGML_NATIVE", "GGML_OPENMP", "LLAMA_OPENSSL", "LLAMA_CURL", "LLAVA_BUILD")
_AVX2_LEVEL = ("SSE42", "AVX", "AVX2", "BMI2", "FMA", "F16C")
_MAY_TUNE_FOR_THIS_CPU = ("CFLAGS", "CXXFLAGS", "CPPFLAGS", "CMAKE_ARGS", "SKBUILD_CMAKE_ARGS", "SKBUILD_CMAKE_DEFINE")
# llama.cpp's names for instruction sets, and Linux's.
_COMMON = {"AVX": "avx", "AVX2": "avx2", "BMI2": "bmi2", "FMA": "fma", "F16C": "f16c"}
_RARE = {"AVX_VNNI": "avx_vnni", "AVX512": "avx512f", "AMX_INT8": "amx_int8", "SVE": "sve"}
# Every Linux that can run the other wheels has these.
_EVERYWHERE = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so.*")
_OPENMP = "libgomp.so.1"
_ASK_FEATURES = (
    "import ctypes, sys; ask = ctypes.CDLL(sys.argv[1]).llama_print_system_info; "
    "ask.restype = ctypes.c_char_p; print(ask().decode())"
)
_log = logging.getLogger("nightcap")


@dataclass(frozen=True)
class Needs:
    instructions: tuple[str, ...]
    libraries: tuple[Path, ...]
    """To be packed with it."""


def given_wheel(folder: Path) -> Path:
    found = sorted(folder.glob(_PATTERN))
    if len(found) != 1:
        raise InvalidInput(f"{folder} must hold exactly one {_PATTERN}, not {len(found)}.")
    return found[0].absolute()


def cmake_arguments(cpu: str) -> str:
    arguments = [f"-D{name}=OFF" for name in _SWITCHED_OFF]
    if platform.machine().lower() in ("x86_64", "amd64"):
        arguments += [f"-DGGML_{name}={'ON' if cpu == 'avx2' else 'OFF'}" for name in _AVX2_LEVEL]
    return " ".join(arguments)


def _requirement(own: Path) -> str:
    """The version in use here, else whichever Nightcap allows."""
    try:
        return f"llama-cpp-python=={metadata.version('llama-cpp-python').partition('+')[0]}"
    except metadata.PackageNotFoundError:
        packed = next(iter(metadata.distributions(path=[str(own)])))
        return next(need for need in packed.requires or () if need.startswith("llama-cpp-python"))


def build(own: Path, cpu: str, scratch: Path) -> Path:
    """Kept in the cache folder, as it takes minutes. pip's own cache is not read: it holds a native build."""
    requirement, arguments = _requirement(own), cmake_arguments(cpu)
    key = hashlib.sha256(f"{requirement} {arguments} {platform.platform()}".encode()).hexdigest()[:16]
    kept = cache_folder() / "wheels" / key
    if not any(kept.glob(_PATTERN)):
        environment = {name: value for name, value in os.environ.items() if name not in _MAY_TUNE_FOR_THIS_CPU}
        environment = {"CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count() or 1), **environment, "CMAKE_ARGS": arguments}
        from_source = ("--no-cache-dir", "--no-binary", "llama-cpp-python", "--no-deps")
        try:
            pip(
                "Compiling llama.cpp",
                "wheel",
                *from_source,
                "--wheel-dir",
                scratch,
                requirement,
                environment=environment,
            )
        except Refused as error:
            raise Refused(f"{error} It needs a C++ compiler, or a built wheel given with --wheels.") from error
        built = given_wheel(scratch)
        with replacing(kept / built.name) as copy:
            shutil.copyfile(built, copy)
    return given_wheel(kept)


def _instructions(library: Path) -> tuple[str, ...]:
    said = subprocess.run([sys.executable, "-I", "-c", _ASK_FEATURES, library], capture_output=True, text=True)
    if said.returncode:
        _log.warning("The llama-cpp-python wheel does not load here, so what it needs of a CPU is unknown.")
    used = re.findall(r"(\w+) = 1", said.stdout)
    rare = [name for name in _RARE if name in used]
    if rare:
        _log.warning("The llama-cpp-python wheel uses %s, which many CPUs lack.", ", ".join(rare))
    return tuple(flag for name, flag in (_COMMON | _RARE).items() if name in used)


def _libraries(library: Path) -> tuple[Path, ...]:
    if not shutil.which("ldd"):
        return ()
    listed = subprocess.run(["ldd", library], capture_output=True, text=True).stdout
    outside = {
        name: Path(path)
        for name, path in re.findall(r"^\s*(\S+) => (.+?)(?: \(0x\w+\))?$", listed, re.MULTILINE)
        if not _EVERYWHERE.fullmatch(name) and not Path(path).is_relative_to(library.parents[2])
    }
    packed = {name: path for name, path in outside.items() if name == _OPENMP and path.is_file()}
    others = sorted(outside.keys() - packed.keys())
    if others:
        _log.warning("The other machine must have %s, which the llama-cpp-python wheel uses.", ", ".join(others))
    return tuple(packed.values())


def needs(wheel: Path, scratch: Path) -> Needs:
    """What the wheel asks of a machine, read from its library and not from how it was meant to be built."""
    try:
        with zipfile.ZipFile(wheel) as packed:
            packed.extractall(scratch, [name for name in packed.namelist() if name.startswith("llama_cpp")])
    except zipfile.BadZipFile as error:
        raise InvalidInput(f"{wheel} is not a whole wheel; fetch or build it again.") from error
    for name in ("libllama.so", "libllama.dylib", "llama.dll"):
        library = scratch.resolve() / "llama_cpp" / "lib" / name
        if library.is_file():
            return Needs(_instructions(library), _libraries(library))
    return Needs((), ())
