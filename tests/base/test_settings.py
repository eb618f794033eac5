import pytest

from nightcap.api import InvalidInput
from nightcap.base.settings import load_settings, save_setting


def test_a_flag_beats_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    (tmp_path / "settings.toml").write_text("max_attempts = 4\nentry_days = 1\ngpu_layers = 0\n")
    monkeypatch.setenv("NIGHTCAP_MAX_ATTEMPTS", "5")
    monkeypatch.setenv("NIGHTCAP_ENTRY_DAYS", "2")
    settings = load_settings(tmp_path, {"max_attempts": 6})
    assert (settings.max_attempts, settings.entry_days, settings.gpu_layers) == (6, 2.0, 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_atempts = 2", "did you mean max_attempts"),
        ("[sleep]\nmax_attempts = 2", "'sleep'"),
        ("max_attempts = 0", "from 1 to 20"),
        ("max_attempts = true", "whole number"),
        ("entry_days = nan", "a number"),
        ('auto_approve = "yes"', "one of off, confident, all"),
        ("allow_remote_hosts = [1]", "a list"),
        ('model = "C:\\Users\\models\\a.gguf"', "single quotes"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, message):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(InvalidInput, match=message):
        load_settings(tmp_path, {})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_saving_keeps_the_users_comments(tmp_path, encoding):
    (tmp_path / "settings.toml").write_text("# mine\r\nmax_attempts = 2\r\n", encoding=encoding, newline="")
    save_setting(tmp_path, "model", "C:\\a.gguf")
    assert "# mine" in (tmp_path / "settings.toml").read_text()
    assert (load_settings(tmp_path, {}).model, load_settings(tmp_path, {}).max_attempts) == ("C:\\a.gguf", 2)


def test_a_bad_value_in_the_environment_names_its_variable(tmp_path, monkeypatch):
    monkeypatch.setenv("NIGHTCAP_THREADS", "many")
    with pytest.raises(InvalidInput, match="NIGHTCAP_THREADS"):
        load_settings(tmp_path, {})
