"""Verify this bundle and install Nightcap from it, with no network and no compiler.

The file is copied into every bundle and run there, so it uses only the standard library, and only
syntax that lets an older Python get as far as saying that it is the wrong one.
"""

import argparse
import configparser
import contextlib
import csv
import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

MANIFEST, DESCRIPTION = "manifest.sha256", "bundle.json"
FORMAT = 1
_MARK = "nightcap-bundle.json"
_WHEELS, _SET_ASIDE, _SET_ASIDE_LIST = "wheels.txt", "nightcap-previous", "set-aside.json"
_WINDOWS = os.name == "nt"
_PROGRAMS = "Scripts" if _WINDOWS else "bin"
_MADE_BY_VENV = re.compile(
    r"(python|\U0001d70bthon)(3(\.\d+t?)?)?|pythonw?\.exe|activate(\.bat|\.csh|\.fish)?|Activate\.ps1|deactivate\.bat"
)
_LOADS = "import llama_cpp, chromadb, onnx, onnxruntime, tokenizers, nightcap.cli.commands, nightcap.pipeline.sleep.run"


class BundleError(Exception):
    """Its message is a sentence for the user."""


def sha256_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for block in iter(lambda: file.read(1 << 20), b""):
            digest.update(block)
    return digest.hexdigest()


def this_machine() -> "dict[str, str]":
    """What the wheels of a bundle made here are tied to."""
    return {
        "python": f"{platform.python_implementation()} {sys.version_info[0]}.{sys.version_info[1]}",
        "system": f"{platform.system()} {platform.machine()}",
    }


def verify(bundle: Path) -> "list[str]":
    """The names in the manifest, each checked. Nothing else in the folder is ever used."""
    try:
        lines = (bundle / MANIFEST).read_text(encoding="utf-8", errors="replace").splitlines()
    except OSError as error:
        raise BundleError(f"{bundle} is not a whole bundle, as it has no readable {MANIFEST}.") from error
    names = []
    for number, line in enumerate(lines, start=1):
        digest, _, name = line.partition("  ")
        if not re.fullmatch("[0-9a-f]{64}", digest) or re.search(r"[\\:\0]|(^|/)\.{0,2}(/|$)", name):
            raise BundleError(f"Line {number} of {bundle / MANIFEST} is damaged; copy the bundle again.")
        if not (bundle / name).is_file():
            raise BundleError(f"{name} is missing from the bundle; copy it again.")
        if sha256_of(bundle / name) != digest:
            raise BundleError(f"{name} does not match its checksum; copy the bundle again.")
        names.append(name)
    # It comes last, so that a manifest which was cut short is noticed.
    if names[-1:] != [DESCRIPTION] or json.loads((bundle / DESCRIPTION).read_bytes())["files"] != len(names):
        raise BundleError(f"{bundle / MANIFEST} is incomplete; copy the bundle again.")
    return names


def lacking_instructions(needed: "list[str]", cpuinfo: Path = Path("/proc/cpuinfo")) -> "list[str]":
    """Only Linux on x86 says; elsewhere the trial after installing has to tell."""
    flags = re.search(r"^flags\s*:(.*)", cpuinfo.read_text(), re.MULTILINE) if cpuinfo.exists() else None
    return [name for name in needed if name.lower() not in flags[1].split()] if flags else []


def _check_machine(bundle: Path) -> None:
    said, here = json.loads((bundle / DESCRIPTION).read_bytes()), this_machine()
    if said["system"] != here["system"]:
        raise BundleError(f"This bundle is for {said['system']}, not {here['system']}; make one on a like machine.")
    if said["python"] != here["python"]:
        raise BundleError(f"This bundle is for {said['python']}, not {here['python']}; run it with that Python.")
    lacking = lacking_instructions(said["instructions"])
    if lacking:
        raise BundleError(f"This CPU lacks {', '.join(lacking)}; make the bundle with `bundle create --cpu baseline`.")


def _python(target: Path, *arguments: str) -> str:
    """Run the new environment's Python, deaf to this machine's settings for Python and pip."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
    done = subprocess.run(
        [str(target / ("Scripts/python.exe" if _WINDOWS else "bin/python")), "-I", "-X", "utf8", *arguments],
        env=dict(environment, PIP_CONFIG_FILE=os.devnull, ORT_DISABLE_TELEMETRY="1"),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        reason = (done.stderr.strip() or done.stdout.strip() or f"exit code {done.returncode}").splitlines()[-1]
        raise BundleError(f"The bundle does not work on this machine: {reason}")
    return done.stdout.strip()


def _refuse_to_replace_programs(wheels: "list[Path]", target: Path) -> None:
    """pip would overwrite a file of the user's that has the name of a wheel's command."""
    for wheel in wheels:
        declared = configparser.RawConfigParser(delimiters="=", strict=False)
        with zipfile.ZipFile(wheel) as packed:
            for name in packed.namelist():
                if re.fullmatch(r"[^/]+\.dist-info/entry_points\.txt", name):
                    declared.read_string(packed.read(name).decode())
        for command in declared.options("console_scripts") if declared.has_section("console_scripts") else ():
            path = target / _PROGRAMS / (f"{command}.exe" if _WINDOWS else command)
            if os.path.lexists(path):
                raise BundleError(f"{path} is in the way, and this installer did not make it; move it.")


def _install_program(bundle: Path, names: "list[str]", target: Path) -> None:
    # Debian's Python comes without ensurepip, so pip is run from its own wheel.
    venv.create(target, with_pip=False, symlinks=not _WINDOWS)
    wheels = [bundle / name for name in names if name.startswith("wheels/")]
    _refuse_to_replace_programs(wheels, target)
    pip = next(wheel for wheel in wheels if wheel.name.startswith("pip-"))
    # In a file, as a command line on Windows is too short for them all.
    (target / _WHEELS).write_text("".join(f"{wheel.as_uri()}\n" for wheel in wheels), encoding="utf-8")
    run_pip = "import runpy, sys; sys.path.insert(0, sys.argv.pop(1)); runpy.run_module('pip', run_name='__main__')"
    offline = ["--no-index", "--no-deps", "--no-cache-dir", "--disable-pip-version-check"]
    _python(target, "-c", run_pip, str(pip), "install", *offline, "--requirement", str(target / _WHEELS))
    try:
        _python(target, "-c", "import llama_cpp")
    except BundleError:
        # llama.cpp looks beside itself first. The machine's own libraries, which get its updates, were preferred.
        site = Path(_python(target, "-c", "import sysconfig; print(sysconfig.get_path('platlib'))"))
        for name in (name for name in names if name.startswith("libraries/")):
            shutil.copyfile(bundle / name, site / "llama_cpp" / "lib" / Path(name).name)
    _python(target, "-c", _LOADS)


def _install_models(bundle: Path, names: "list[str]", target: Path) -> "list[Path]":
    cache = Path(_python(target, "-c", "from nightcap.base.paths import cache_folder; print(cache_folder())"))
    placed = []
    for name in (name for name in names if name.startswith("cache/")):
        destination = cache / name.partition("/")[2]
        destination.parent.mkdir(parents=True, exist_ok=True)
        partial = destination.with_name(f"{destination.name}.part")
        try:
            shutil.copyfile(bundle / name, partial)
            partial.replace(destination)
        finally:
            partial.unlink(missing_ok=True)
        placed.append(destination)
    return placed


def _project(file_name: str) -> str:
    """Of a wheel, or of the folder that pip describes it in."""
    return re.sub(r"[_.]+", "_", file_name.partition("-")[0]).lower()


def _package_files(record: Path) -> "list[Path]":
    """What pip's record lists, and what Python has compiled from that. The record comes last."""
    site, files = record.parent.parent, []
    with record.open(encoding="utf-8", newline="") as file:
        listed = [Path(os.path.normpath(site / row[0])) for row in csv.reader(file) if row]
    sources = {path for path in listed if path.suffix == ".py"}
    for folder in {path.parent for path in sources}:
        for compiled in folder.glob("__pycache__/*.pyc"):
            if folder / f"{compiled.name.partition('.')[0]}.py" in sources:
                files.append(compiled)
    if _project(record.parent.name) == "llama_cpp_python":
        files += site.glob("llama_cpp/lib/libgomp.so*")
    return [*files, *(path for path in listed if path != record), record]


def own_files(target: Path) -> "list[Path]":
    """What an installer put there: the environment, and the packages of its list of wheels. Nothing else is touched.

    The lists come last, so that an installation that is killed while removing these can still tell the rest.
    """
    files = [path for path in target.glob(f"{_PROGRAMS}/*") if _MADE_BY_VENV.fullmatch(path.name)]
    if (target / _WHEELS).is_file():
        wheels = (target / _WHEELS).read_text(encoding="utf-8").split()
        projects = {_project(wheel.rpartition("/")[2]) for wheel in wheels}
        site = "Lib/site-packages" if _WINDOWS else "lib*/python*/site-packages"
        for record in sorted({path.resolve() for path in target.glob(f"{site}/*.dist-info/RECORD")}):
            if _project(record.parent.name) in projects:
                files += _package_files(record)
    files += [target / name for name in ("pyvenv.cfg", "lib64", _WHEELS)]
    inside = [path for path in dict.fromkeys(files) if target in path.parents]
    return [path for path in inside if path.is_symlink() or path.is_file()]


def _prune(files: "list[Path]", top: Path) -> None:
    """Remove the folders below `top` that these files have left empty."""
    folders: set[Path] = set()
    for path in files:
        folders.update(folder for folder in path.parents if top in folder.parents)
    for folder in sorted(folders, reverse=True):
        with contextlib.suppress(OSError):
            folder.rmdir()


def _remove(files: "list[Path]", top: Path) -> None:
    for path in files:
        if os.path.lexists(path):
            path.unlink()
    _prune(files, top)


def _move(names: "list[str]", source: Path, destination: Path) -> None:
    for name in names:
        if os.path.lexists(source / name):
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).replace(destination / name)
    _prune([source / name for name in names], source)


def _discard(aside: Path) -> None:
    listing = aside / _SET_ASIDE_LIST
    if listing.is_file():
        with contextlib.suppress(ValueError):  # It was cut short, so nothing had been moved yet.
            _remove([aside / name for name in json.loads(listing.read_bytes())], aside)
        _remove([listing], aside.parent)


def install(bundle: Path, names: "list[str]", target: Path) -> "list[Path]":
    """An earlier installation's files are set aside, and put back if this one fails. Gives the files put in the cache.

    The folder itself stays where it is, since a home or anything else may be kept in it, and be in use.
    """
    is_new = not (target / _MARK).is_file()
    if (is_new and target.exists() and (not target.is_dir() or any(target.iterdir()))) or target == bundle:
        raise BundleError(f"{target} holds files that this installer did not make; choose another with --to.")
    aside = target / _SET_ASIDE
    _discard(aside)  # It is there if an installation was killed.
    aside.mkdir(parents=True, exist_ok=True)
    if is_new:
        shutil.copyfile(bundle / DESCRIPTION, target / _MARK)
    earlier = [path.relative_to(target).as_posix() for path in own_files(target)]
    (aside / _SET_ASIDE_LIST).write_text(json.dumps(earlier), encoding="ascii")
    has_begun = False
    try:
        _move(earlier, target, aside)
        has_begun = True
        _install_program(bundle, names, target)
        placed = _install_models(bundle, names, target)
    except BaseException:
        # The mark stays, so that what a failed pip left behind does not bar the next try.
        _remove(own_files(target) if has_begun else [], target)
        _move(earlier, aside, target)
        _discard(aside)
        raise
    shutil.copyfile(bundle / DESCRIPTION, target / _MARK)
    _discard(aside)
    return placed


def _default_target() -> Path:
    if _WINDOWS:
        return Path(os.environ.get("LOCALAPPDATA") or Path.home()) / "Programs" / "nightcap"
    return Path.home() / ".local" / "lib" / "nightcap"


def main() -> None:
    parser = argparse.ArgumentParser(description="Verify this bundle and install Nightcap from it.")
    parser.add_argument("--to", type=Path, default=_default_target(), help="the program's folder (%(default)s)")
    parser.add_argument("--verify", action="store_true", help="only verify the files")
    asked, bundle = parser.parse_args(), Path(__file__).resolve().parent
    try:
        names = verify(bundle)
        print(
            f"All {len(names)} files match the manifest, whose SHA-256 is {sha256_of(bundle / MANIFEST)}.", flush=True
        )
        if asked.verify:
            return
        _check_machine(bundle)
        target = asked.to.expanduser().resolve()
        print(f"Installing into {target}...", file=sys.stderr)
        placed = install(bundle, names, target)
    except BundleError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"Cannot use {error.filename or 'a file'}: {error.strerror or error}.")
    for model in (path for path in placed if path.suffix == ".gguf"):
        print(f"Model: {model}")
    program = target / ("Scripts/nightcap.exe" if _WINDOWS else "bin/nightcap")
    print(f"Installed: {program}\nPut its folder on PATH, then run `nightcap doctor`.")


if __name__ == "__main__":
    main()
