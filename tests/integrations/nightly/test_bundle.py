"""Bundles of tiny made-up wheels, through the real pip with no index. scripts/prove_air_gap.sh uses the real ones."""

import ast
import os
import shutil
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import pip
import pytest

from nightcap.base.paths import cache_folder
from nightcap.base.progress import silent
from nightcap.integrations.bundling import create, install, llama_wheel, own_wheel

PROGRAM = {
    "nightcap/base/paths.py": "import os\ndef cache_folder(): return os.environ['NIGHTCAP_CACHE']",
    "nightcap/cli/app.py": "def main(): print('installed')",
    "nightcap/cli/commands.py": "",
    "nightcap/pipeline/sleep/run.py": "",
    "nightcap-9.dist-info/entry_points.txt": "[console_scripts]\nnightcap = nightcap.cli.app:main",
}
NEEDS_LIBRARY = "import pathlib; pathlib.Path(__file__).with_name('lib').joinpath('libgomp.so.1').read_bytes()"


def make_wheel(folder, name, files, requires=()):
    folder.mkdir(parents=True, exist_ok=True)
    about = f"Metadata-Version: 2.1\nName: {name}\nVersion: 9\n" + "".join(f"Requires-Dist: {r}\n" for r in requires)
    kind = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files = {**files, f"{name}-9.dist-info/METADATA": about, f"{name}-9.dist-info/WHEEL": kind}
    path = folder / f"{name}-9-py3-none-any.whl"
    own_wheel.write_wheel(path, {name: text.encode() for name, text in files.items()})
    return path


def reseal(bundle):
    for name in (install.MANIFEST, install.DESCRIPTION):
        (bundle / name).unlink(missing_ok=True)
    create.seal(bundle, (), silent)


@pytest.fixture
def wheels(tmp_path):
    folder = tmp_path / "given"
    make_wheel(folder, "llama_cpp_python", {"llama_cpp/__init__.py": NEEDS_LIBRARY, "llama_cpp/lib/README": ""})
    make_wheel(folder, "the_rest", dict.fromkeys(["chromadb.py", "onnx.py", "onnxruntime.py", "tokenizers.py"], ""))
    make_wheel(tmp_path / "own", "nightcap", PROGRAM, ["llama-cpp-python", "the-rest"])
    return folder


@pytest.fixture
def sealed(tmp_path, wheels):
    """Enough of a bundle to be verified."""
    bundle = tmp_path / "a bundle #1 100%"
    shutil.copytree(wheels, bundle / "wheels")
    shutil.copytree(tmp_path / "own", bundle / "wheels", dirs_exist_ok=True)
    reseal(bundle)
    return bundle


def installing(bundle, target):
    """With no site-packages, nothing on PATH, and pip settings that would spoil it."""
    environment = {"PATH": "", "NIGHTCAP_CACHE": str(target.with_name("their cache")), "PIP_USER": "1"}
    command = [sys.executable, "-I", "-S", bundle / "install.py", "--to", target]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_a_bundle_is_made_installed_and_survives_a_failed_upgrade(cli, wheels, tmp_path, monkeypatch):
    # This pip under a made-up version; it is run from the wheel, but need not be installed from it.
    with zipfile.ZipFile(make_wheel(wheels, "pip", {}), "a") as packed:
        packed.writestr("pip/__init__.py", f"__path__ = {list(pip.__path__)!r}; __version__ = {pip.__version__!r}")
    make_wheel(wheels, "nightcap", {"nightcap/stranger.py": ""})
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setattr(create, "own_wheel", lambda into: Path(shutil.copytree(tmp_path / "own", into), own))
    (own,) = os.listdir(tmp_path / "own")  # noqa: PTH208
    (tmp_path / "libgomp.so.1").touch()
    monkeypatch.setattr(llama_wheel, "needs", lambda *_: llama_wheel.Needs((), (tmp_path / "libgomp.so.1",)))
    (cache_folder() / "calibration").mkdir(parents=True)
    for name in ("weights.json", "ledger.sqlite3"):
        (cache_folder() / "calibration" / name).write_text("{}")
    bundle, target = tmp_path / "a bundle #1 100%", tmp_path / "their program"
    made = cli("bundle", "create", bundle, "--wheels", wheels, "--model", "none", "--json").json
    assert made == cli("bundle", "verify", bundle, "--json").json

    make_wheel(bundle / "wheels", "unlisted", {"unlisted.py": ""})
    done = installing(bundle, target)
    assert done.returncode == 0, done.stderr
    assert made["manifest_sha256"] in done.stdout
    assert subprocess.check_output([target / "bin" / "nightcap"]) == b"installed\n"
    assert [path.name for path in (tmp_path / "their cache").rglob("*.*")] == ["weights.json"]
    assert not [*target.rglob("stranger.py"), *target.rglob("unlisted.py")]

    [site] = target.glob("lib/*/site-packages")
    theirs = [target / name for name in ("kept.txt", "home/backups/1", "cache/mine", "bin/tool", "lib/notes")]
    theirs += [site / "nightcap" / "mine.py", target.with_name("their program.previous") / "home"]
    for path in theirs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("theirs")
    # A file that is moved away and back is missed by whoever uses it meanwhile, and has its change time moved.
    untouched = [(path, path.stat().st_ctime_ns) for path in (*theirs, target / "home")]
    make_wheel(
        bundle / "wheels",
        "the_rest",
        dict.fromkeys(["chromadb.py", "onnx.py", "onnxruntime.py", "tokenizers/x.py"], ""),
    )
    reseal(bundle)
    assert installing(bundle, target).returncode == 0
    assert (list(site.rglob("tokenizers.*")), (site / "tokenizers" / "x.py").exists()) == ([], True)
    shutil.rmtree(bundle / "libraries")
    reseal(bundle)
    failed = installing(bundle, target)
    assert (failed.returncode, "libgomp.so.1" in failed.stderr, "Traceback" in failed.stderr) == (1, True, False)
    make_wheel(bundle / "wheels", "new", {"new-9.dist-info/entry_points.txt": "[console_scripts]\ntool = new:main"})
    reseal(bundle)
    assert "tool is in the way" in installing(bundle, target).stderr
    assert subprocess.check_output([target / "bin" / "nightcap"]) == b"installed\n"
    assert [(path, path.stat().st_ctime_ns) for path, _ in untouched] == untouched
    assert not (target / "nightcap-previous").exists()


def cut_last_line(path):
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))


@pytest.mark.parametrize(
    ("name", "damage", "said"),
    [
        ("wheels/the_rest-9-py3-none-any.whl", Path.unlink, "the_rest-9-py3-none-any.whl is missing"),
        ("wheels/the_rest-9-py3-none-any.whl", lambda path: path.write_text("x"), "does not match its checksum"),
        (install.MANIFEST, Path.unlink, "not a whole bundle"),
        (install.MANIFEST, cut_last_line, "incomplete"),
        (install.MANIFEST, lambda path: path.write_text(path.read_text().partition("\n")[2]), "incomplete"),
        (install.MANIFEST, lambda path: path.write_text(f"{'0' * 64}  cache/../../x\n"), "Line 1"),
    ],
)
def test_a_damaged_bundle_installs_nothing(cli, sealed, tmp_path, name, damage, said):
    damage(sealed / name)
    refused = installing(sealed, tmp_path / "program")
    assert (refused.returncode, said in refused.stderr, (tmp_path / "program").exists()) == (1, True, False)
    assert said in cli("bundle", "verify", sealed).err


def test_sha256sum_reads_the_manifest(sealed, program):
    subprocess.run([program("sha256sum"), "--check", "--strict", "--quiet", install.MANIFEST], cwd=sealed, check=True)


@pytest.mark.parametrize("other", [{"python": "CPython 3.1"}, {"system": "Plan9 mips"}])
def test_a_bundle_for_another_machine_says_which(sealed, tmp_path, monkeypatch, other):
    machine = install.this_machine() | other
    monkeypatch.setattr(install, "this_machine", lambda: machine)
    reseal(sealed)
    assert f"is for {next(iter(other.values()))}" in installing(sealed, tmp_path / "program").stderr


def test_an_older_cpu_is_recognised(tmp_path):
    (tmp_path / "cpuinfo").write_text("model : 1\nflags\t\t: sse2 avx avx2_like\n")
    assert install.lacking_instructions(["avx", "avx2"], tmp_path / "cpuinfo") == ["avx2"]


def test_someone_else_s_folder_is_never_written_to(cli, sealed, wheels):
    assert "did not make" in installing(sealed, wheels).stderr
    assert "not an empty folder" in cli("bundle", "create", wheels).err
    assert len(list(wheels.iterdir())) == 2


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ((), "No model is on disk"),
        (("--model", "small"), "models pull small"),
        (("--model", "lost.gguf"), "There is no model"),
        (("--model", "none", "--wheels", "nowhere"), "exactly one"),
    ],
)
def test_a_refused_bundle_leaves_nothing(cli, tmp_path, options, said):
    refused = cli("bundle", "create", "bundle", *options)
    assert (refused.code, said in refused.err, (tmp_path / "bundle").exists()) == (1, True, False)


def test_the_installer_needs_only_the_standard_library_of_an_old_python():
    tree = ast.parse(Path(install.__file__).read_text(), feature_version=(3, 7))
    imported = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    imported |= {name.name for node in ast.walk(tree) if isinstance(node, ast.Import) for name in node.names}
    assert imported <= sys.stdlib_module_names


def test_the_own_wheel_is_made_again_from_installed_files(wheels, tmp_path):
    with zipfile.ZipFile(next((tmp_path / "own").iterdir())) as original:
        original.extractall(tmp_path / "site")
        with (tmp_path / "site" / "nightcap-9.dist-info" / "RECORD").open("a") as record:
            record.write("../../bin/nightcap,,\nnightcap/__pycache__/a.pyc,,\nnightcap-9.dist-info/direct_url.json,,\n")
        with zipfile.ZipFile(own_wheel.own_wheel(tmp_path / "again", tmp_path / "site" / "nightcap")) as again:
            assert {n: again.read(n) for n in again.namelist()} == {n: original.read(n) for n in original.namelist()}


def test_llama_cpp_is_compiled_once_for_no_cpu_in_particular(monkeypatch, tmp_path):
    asked = []

    def compile_it(doing, *arguments, environment):
        asked.append((arguments, environment))
        make_wheel(arguments[arguments.index("--wheel-dir") + 1], "llama_cpp_python", {})

    monkeypatch.setattr(llama_wheel, "pip", compile_it)
    monkeypatch.setattr(llama_wheel.platform, "machine", lambda: "x86_64")
    monkeypatch.setenv("CFLAGS", "-march=native")
    monkeypatch.setenv("CMAKE_ARGS", "-DGGML_NATIVE=ON")
    for cpu in ("avx2", "avx2", "baseline"):
        assert llama_wheel.build(tmp_path, cpu, tmp_path / cpu).is_file()
    (arguments, usual), (_, oldest) = asked
    assert {"--no-cache-dir", "--no-binary"} <= set(arguments)
    assert {"-DGGML_NATIVE=OFF", "-DGGML_OPENMP=OFF", "-DGGML_AVX2=ON"} <= set(usual["CMAKE_ARGS"].split())
    assert "native" not in usual.get("CFLAGS", "")
    assert "=ON" not in oldest["CMAKE_ARGS"]


@pytest.mark.skipif(
    sys.platform != "linux" or os.uname().machine != "x86_64", reason="it reads x86-64 Linux's libraries"
)
def test_what_a_wheel_needs_is_read_from_its_real_library(tmp_path):
    installed = metadata.distribution("llama-cpp-python")
    libraries = [file for file in installed.files if file.parent.as_posix() == "llama_cpp/lib"]
    with zipfile.ZipFile(tmp_path / "real.whl", "w") as packed:
        for file in libraries:
            packed.write(file.locate(), str(file))
    needs = llama_wheel.needs(tmp_path / "real.whl", tmp_path / "unpacked")
    assert ("avx2" in needs.instructions) == ("avx2" in Path("/proc/cpuinfo").read_text())
    uses_openmp = any(b"libgomp.so.1" in file.read_binary() for file in libraries)
    assert [path.name for path in needs.libraries] == ["libgomp.so.1"] * uses_openmp
