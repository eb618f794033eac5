"""scripts/start.py, against an index on loopback. Nothing is compiled, and only a stand-in wheel is installed."""

import importlib.util
import shutil
import socket
import subprocess
import sys
import tomllib
import venv
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture
def start(tmp_path, monkeypatch):
    """The script in a scratch checkout. `installs` holds the arguments of each full install, which is not run."""
    spec = importlib.util.spec_from_file_location("start", ROOT / "scripts" / "start.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    script.PYTHON = tmp_path / script.PYTHON.relative_to(script.ROOT)
    script.ROOT, script.installs = tmp_path, []
    for name in ("PIP_FIND_LINKS", "PIP_EXTRA_INDEX_URL", "PIP_NO_INDEX", "CMAKE_ARGS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NIGHTCAP_WHEEL_INDEX", "")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
    monkeypatch.setenv("CXX", str(tmp_path / "no-such-compiler"))
    script.real_install = script.pip_install
    script.pip_install = lambda *arguments: script.installs.append(arguments)
    return script


@pytest.fixture
def index(tmp_path, monkeypatch):
    """Publishes a stand-in wheel of this version and source, and gives a `python` that has this one's pip."""
    folder = tmp_path / "index" / "llama-cpp-python"
    folder.mkdir(parents=True)
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder.parent))
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("NIGHTCAP_WHEEL_INDEX", f"http://127.0.0.1:{server.server_port}/")
    # Making an environment with a pip of its own takes many seconds.
    venv.create(tmp_path / ".venv")
    packages = next((tmp_path / ".venv").glob("[Ll]ib/**/site-packages"))
    shutil.copytree(Path(importlib.util.find_spec("pip").origin).parent, packages / "pip")

    def publish(version, source="def llama_backend_init(): pass"):
        details = f"llama_cpp_python-{version}.dist-info"
        with zipfile.ZipFile(folder / f"llama_cpp_python-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr("llama_cpp.py", source)
            wheel.writestr(f"{details}/METADATA", f"Metadata-Version: 2.1\nName: llama-cpp-python\nVersion: {version}")
            wheel.writestr(f"{details}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any")
            wheel.writestr(f"{details}/RECORD", "")

    yield publish
    server.shutdown()
    server.server_close()


def test_a_missing_compiler_is_named_before_anything_is_made(start, tmp_path):
    with pytest.raises(SystemExit, match=r"No C\+\+ compiler"):
        start.install(".")
    assert not (tmp_path / ".venv").exists()


def test_a_prebuilt_wheel_needs_no_compiler(start, index):
    index("0.3.99")
    start.install(".")
    assert start.llama_loads() and start.installs == [("--editable", ".")]


@pytest.mark.parametrize("spelt", [str, Path.as_uri])
def test_a_folder_of_wheels_is_found_by_its_path_or_its_url(start, index, tmp_path, monkeypatch, spelt):
    index("0.3.99")
    monkeypatch.setenv("PIP_FIND_LINKS", spelt(tmp_path / "index" / "llama-cpp-python"))
    assert start.prebuilt_source() == ["--no-index"]


def test_an_index_with_only_old_wheels_leads_to_the_compiler(start, index, capsys):
    index("0.2.1")
    with pytest.raises(SystemExit, match="compiler"):
        start.install(".")
    assert not start.installs
    assert "No matching distribution" in capsys.readouterr().err


def test_a_prebuilt_wheel_that_does_not_load_gives_way_to_a_build(start, index):
    index("0.3.99", "raise OSError('built for another C library')")
    start.has_compiler = lambda: True
    start.install(".")
    assert "--no-binary" in start.installs[-1]
    assert not start.succeeds(start.PYTHON, "-m", "pip", "show", "llama-cpp-python")


def test_an_index_that_never_answers_is_given_up(start, monkeypatch):
    start.PATIENCE_SECONDS = 0.1
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("NIGHTCAP_WHEEL_INDEX", f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert start.prebuilt_source() is None


def test_a_build_shows_its_progress_and_a_failure_its_last_lines(start, monkeypatch, capsys):
    assert start.step_of("  [ 45%] Building CXX object") == "compiling llama.cpp, 45%"
    fake_pip, popen = "print('  [50/200] c++ -c a.cpp\\nerror: no room'); raise SystemExit(1)", subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda _, **rest: popen([start.sys.executable, "-c", fake_pip], **rest))
    with pytest.raises(SystemExit, match="error: no room"):
        start.real_install(".")
    assert "compiling llama.cpp, 25%" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
def test_a_command_that_is_killed_by_a_signal_is_named(start, tmp_path):
    start.PYTHON = sys.executable
    (tmp_path / "dying.py").write_text("import os; os.kill(os.getpid(), 9)")
    with pytest.raises(SystemExit, match="`python -m dying now` was killed by signal 9"):
        start.run("dying", "now")


def test_the_script_and_the_package_allow_the_same_pythons(start):
    allowed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"]
    assert allowed == f">=3.{start.OLDEST[1]},<3.{start.NEWEST[1] + 1}"
