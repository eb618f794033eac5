import pytest


@pytest.fixture(autouse=True)
def user_folder(isolated, tmp_path, monkeypatch):
    """Exports of the user and global scopes go under the user's own folder."""
    folder = tmp_path / "user"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    for name in ("COPILOT_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def repo(user_folder, tmp_path, monkeypatch):
    folder = tmp_path / "shop"
    (folder / ".git").mkdir(parents=True)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def written():
    """Every file under a folder, git's own aside, by its relative path."""

    def read(folder):
        found = sorted(path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
        return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in found}

    return read
