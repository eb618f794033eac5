"""Install Nightcap into .venv, fetch the small models, and run the demo or the tests.

    python scripts/start.py demo
    python scripts/start.py test [PYTEST ARGUMENTS]

It needs Python 3.11 to 3.14, and a C++ compiler unless a prebuilt llama-cpp-python can be fetched.
Running it again reuses what is there.
"""

from __future__ import annotations

import os
import re
import shlex
import signal
import subprocess
import sys
import threading
import time
import urllib.request
import venv
from collections import deque
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parent.parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST, NEWEST = (3, 11), (3, 14)
LLAMA = "llama-cpp-python"
MAKERS_INDEX = "https://abetlen.github.io/llama-cpp-python/whl/cpu"
PATIENCE_SECONDS = 5
WINDOWS_CRASHES = 0xC0000000
COMPILERS = {
    "darwin": "Run `xcode-select --install`",
    "win32": "Install Visual Studio's Build Tools with the C++ workload",
    "linux": "Install one, as with `apt install build-essential` or `dnf install gcc-c++`",
}


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def succeeds(*command: str | Path) -> bool:
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


def run(*arguments: str) -> None:
    code = subprocess.call([PYTHON, "-m", *arguments], cwd=ROOT)
    if code < 0:
        sys.exit(f"`python -m {shlex.join(arguments)}` was killed by signal {-code} ({signal.strsignal(-code)}).")
    if os.name == "nt" and code >= WINDOWS_CRASHES:
        sys.exit(f"`python -m {shlex.join(arguments)}` crashed with status {code:#x}.")
    if code:
        sys.exit(code)


def has_compiler() -> bool:
    """Each is asked, since macOS has stand-ins that only offer to install one."""
    if os.name == "nt":
        # Visual Studio keeps its compiler off the PATH, and CMake finds it there.
        studio = Path(os.environ.get("PROGRAMFILES(X86)", ""), "Microsoft Visual Studio")
        if any(studio.glob("Installer/vswhere.exe")):
            return True
    names = [os.environ["CXX"]] if os.environ.get("CXX") else ["c++", "g++", "clang++"]
    return any(succeeds(*shlex.split(name, posix=os.name != "nt"), "--version") for name in names)


def llama_loads() -> bool:
    """A wheel for another C library or CPU installs well, and fails only here."""
    return succeeds(PYTHON, "-I", "-c", "import llama_cpp; llama_cpp.llama_backend_init()")


def answers(index: str) -> bool:
    """In a thread, because a socket's time-out does not cover looking up the name."""
    answered = threading.Event()

    def ask() -> None:
        with suppress(Exception), urllib.request.urlopen(f"{index}/{LLAMA}/", timeout=PATIENCE_SECONDS):
            answered.set()

    asking = threading.Thread(target=ask, daemon=True)
    asking.start()
    asking.join(PATIENCE_SECONDS)
    return answered.is_set()


def prebuilt_source() -> list[str] | None:
    """The arguments that lead pip to a built wheel: the user's own, else its makers'."""
    links = os.environ.get("PIP_FIND_LINKS", "").split()
    folders = [urllib.request.url2pathname(urlsplit(link).path) if link.startswith("file:") else link for link in links]
    if any(any(Path(folder).glob("llama_cpp_python-*.whl")) for folder in folders):
        return ["--no-index"]
    index = os.environ.get("NIGHTCAP_WHEEL_INDEX", MAKERS_INDEX).rstrip("/")
    # Whoever sets CMAKE_ARGS wants a build of their own, as for a GPU.
    if index and not os.environ.get("CMAKE_ARGS") and answers(index):
        return ["--index-url", index]
    return None


def install_prebuilt(source: list[str]) -> bool:
    import tomllib

    needs = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    wanted = next(need for need in needs if need.startswith(LLAMA))
    say(f"Fetching a prebuilt {LLAMA}.")
    impatient = ["--retries", "0", "--timeout", str(3 * PATIENCE_SECONDS)]
    command = [PYTHON, "-m", "pip", "install", "--no-deps", "--only-binary", ":all:", *impatient, *source, wanted]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        last_line = done.stderr.strip().rpartition("\n")[2]
        say(f"That failed. {last_line}")
    return not done.returncode


def require_compiler() -> None:
    if not has_compiler():
        advice = COMPILERS.get(sys.platform, COMPILERS["linux"])
        sys.exit(
            f"No C++ compiler was found, and no prebuilt {LLAMA} is to be had. {advice}, "
            "or set PIP_FIND_LINKS to a folder that holds a built wheel, and run this again."
        )


def step_of(line: str) -> str | None:
    """What a line of pip's or the build's output says of the progress."""
    ninja, make = re.match(r"\s*\[(\d+)/(\d+)\] ", line), re.match(r"\s*\[ *(\d+)%\] ", line)
    if ninja:
        return f"compiling llama.cpp, {100 * int(ninja[1]) // int(ninja[2])}%"
    if make:
        return f"compiling llama.cpp, {make[1]}%"
    package = re.match(r"Collecting ([\w.-]+)", line)
    if package:
        return f"fetching {package[1]}"
    if line.strip().startswith(f"Building wheel for {LLAMA}"):
        return "compiling llama.cpp"
    return "unpacking" if line.startswith("Installing collected") else None


def build_environment() -> dict[str, str]:
    """Only the library that Nightcap loads is built. The user's own variables win."""
    lean = f"LLAVA_BUILD=OFF;CMAKE_PROJECT_INCLUDE={(ROOT / 'scripts' / 'only_libllama.cmake').as_posix()}"
    return {"CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count() or 1), "SKBUILD_CMAKE_DEFINE": lean, **os.environ}


def pip_install(*arguments: str) -> None:
    """A terminal gets one line that changes, and a log gets a line every few seconds."""
    command = [PYTHON, "-u", "-m", "pip", "install", "--verbose", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "errors": "replace"}
    last_lines: deque[str] = deque(maxlen=40)
    is_terminal, next_at = sys.stderr.isatty(), 0.0
    with subprocess.Popen(command, cwd=ROOT, env=build_environment(), **pipes) as pip:
        for line in pip.stdout:
            last_lines.append(line)
            step = step_of(line)
            if step and is_terminal:
                print(f"  {step:<60}", end="\r", file=sys.stderr, flush=True)
            elif step and time.monotonic() >= next_at:
                say(f"  {step}")
                next_at = time.monotonic() + 10
    if pip.returncode:
        sys.exit(f"{''.join(last_lines)}The install failed; pip's last lines are above.")
    say(f"{'Installed.':<62}" if is_terminal else "Installed.")


def install(target: str) -> None:
    is_missing = not llama_loads()
    source = prebuilt_source() if is_missing else None
    if is_missing and not source:
        require_compiler()
    if not succeeds(PYTHON, "-m", "pip", "--version"):
        venv.create(ROOT / ".venv", with_pip=True)
    is_prebuilt = source is not None and install_prebuilt(source)
    if is_missing and not is_prebuilt:
        require_compiler()
        say(f"No prebuilt {LLAMA} is to be had, so llama.cpp will be compiled. That takes several minutes, once.")
    say("Installing into .venv.")
    pip_install("--editable", target)
    if is_missing and not llama_loads():
        say(f"That {LLAMA} does not load on this machine, so llama.cpp will be compiled.")
        require_compiler()
        run("pip", "uninstall", "--quiet", "--yes", LLAMA)
        pip_install("--no-cache-dir", "--no-binary", LLAMA, "--editable", target)


def main() -> None:
    if not OLDEST <= sys.version_info[:2] <= NEWEST:
        oldest, newest, this = (f"{major}.{minor}" for major, minor in (OLDEST, NEWEST, sys.version_info[:2]))
        sys.exit(f"Nightcap needs Python {oldest} to {newest}, and this is {this}.")
    if {"-h", "--help"} & set(sys.argv[1:3]):
        print(__doc__)
        return
    if sys.argv[1:2] not in (["demo"], ["test"]):
        sys.exit(__doc__)
    install("." if sys.argv[1] == "demo" else ".[test,lint]")
    if sys.argv[1] == "demo":
        run("nightcap.cli", "demo", *sys.argv[2:])
    else:
        run("nightcap.cli", "models", "pull", "small")
        # Scripted tests spread over the cores; a real model wants them all to itself.
        passes = [["--numprocesses=auto", "--dist=loadfile", "-m", "not real_model"], ["-m", "real_model"]]
        for arguments in [sys.argv[2:]] if sys.argv[2:] else passes:
            run("pytest", *arguments)


if __name__ == "__main__":
    main()
