import json
import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
import time as clock
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from xml.etree import ElementTree

import pytest

from nightcap.integrations.scheduling import record
from nightcap.integrations.scheduling.job import last_due
from nightcap.server import tokens

SLEEP = ["-P", "-m", "nightcap.cli", "sleep"]


def printed(cli, scheduler, *options, command="schedule"):
    return cli(command, "install", "--print", "--json", "--scheduler", scheduler, *options).json["files"]


def backdate(home, days):
    file = record.file(home, "sleep")
    then = (datetime.now(UTC) - timedelta(days=days)).isoformat()
    file.write_text(json.dumps(json.loads(file.read_text()) | {"installed_at": then}))


@pytest.mark.parametrize("command", ["schedule", "service"])
@pytest.mark.parametrize("scheduler", record.SCHEDULERS)
def test_a_job_is_installed_replaced_checked_and_removed(cli, schedulers, tmp_path, command, scheduler):
    assert not cli(command, "status", "--json").json["installed"]
    for _ in range(2):
        assert cli(command, "install", "--scheduler", scheduler).code == 0
    status = cli(command, "status", "--json").json
    assert (status["installed"], status["scheduler"], status["fault"]) == (True, scheduler, None)
    assert cli(command, "remove", "--json").json == {"removed": True}
    assert not (schedulers / "job").exists()
    assert not [path for path in (tmp_path / "user").rglob("*") if path.is_file()]
    assert cli(command, "remove", "--json").json == {"removed": False}


@pytest.mark.parametrize("scheduler", record.SCHEDULERS)
def test_a_job_that_the_scheduler_lost_is_reported(cli, schedulers, scheduler):
    cli("schedule", "install", "--scheduler", scheduler)
    (schedulers / ("table" if scheduler == "cron" else "job")).unlink()
    assert cli("schedule", "status", "--json").json["fault"]
    assert "nightcap schedule install" in cli("schedule", "status").out


@pytest.mark.parametrize("scheduler", record.SCHEDULERS)
def test_a_refused_installation_leaves_nothing_and_printing_touches_nothing(cli, schedulers, tmp_path, scheduler):
    assert "nightcap.cli" in cli("schedule", "install", "--print", "--scheduler", scheduler).out
    assert os.listdir(tmp_path) == ["programs"]  # noqa: PTH208
    assert not (schedulers / "calls").exists()
    (schedulers / "broken").touch()
    refused = cli("schedule", "install", "--scheduler", scheduler)
    assert refused.code == 1
    assert "No bus" in refused.err
    assert not cli("schedule", "status", "--json").json["installed"]
    assert not [path for path in (tmp_path / "user").rglob("*") if path.is_file()]


def test_a_refused_change_keeps_the_earlier_schedule(cli, schedulers, tmp_path):
    cli("schedule", "install", "--scheduler", "systemd", "--at", "1:15")
    (schedulers / "broken").touch()
    assert cli("schedule", "install", "--scheduler", "systemd", "--at", "04:00").code == 1
    assert cli("schedule", "status", "--json").json["at"] == "01:15"
    assert "01:15:00" in next(tmp_path.rglob("*.timer")).read_text()


def test_changing_the_scheduler_leaves_one_job(cli, tmp_path):
    cli("schedule", "install", "--scheduler", "systemd")
    cli("schedule", "install", "--scheduler", "cron")
    assert not list(tmp_path.rglob("*.timer"))


@pytest.mark.parametrize("command", ["schedule", "service"])
def test_systemd_accepts_the_units_and_reads_awkward_paths_as_meant(cli, awkward, program, tmp_path, command):
    files = printed(cli, "systemd", command=command)
    for place, text in files.items():
        (tmp_path / Path(place).name).write_text(text)
    verify = [program("systemd-analyze"), "--user", "verify", *(Path(place).name for place in files)]
    environment = os.environ | {"XDG_RUNTIME_DIR": str(tmp_path)}
    checked = subprocess.run(verify, capture_output=True, text=True, env=environment)
    assert (checked.returncode, [line for line in checked.stderr.splitlines() if "nightcap" in line]) == (0, [])
    dump = subprocess.run(verify, capture_output=True, text=True, env=environment | {"SYSTEMD_LOG_LEVEL": "debug"})
    assert f"Environment: NIGHTCAP_HOME={awkward.home}\n" in dump.stdout
    assert "StandardOutput: null" in dump.stdout
    # systemd prints the words as a shell would take them; it halves each $$ only when it starts the program.
    line = re.search("Command Line: (.*)", dump.stdout)[1]
    words = subprocess.check_output(["sh", "-c", f"printf '%s\\n' {line}"], text=True).splitlines()
    subprocess.run([word.replace("$$", "$") for word in words], check=True, capture_output=True)
    assert awkward.ran()["arguments"] == [*SLEEP[:3], "sleep" if command == "schedule" else "serve"]
    if command == "schedule":
        assert all(said in dump.stdout for said in ("Persistent: yes", "Nice: 19", "IOSchedulingClass: idle"))


@pytest.mark.parametrize("halves_backslashes", [True, False])
def test_the_cron_line_runs_as_meant(cli, awkward, halves_backslashes):
    nightly, hourly = printed(cli, "cron", "--at", "02:45", "--max-minutes", "20")["crontab"].splitlines()
    assert nightly.startswith("45 2 * * * ")
    assert hourly.startswith("15 * * * * ")
    assert not re.search(r"(?<!\\)(\\\\)*%", nightly)
    command = re.sub(r"\\([\\%])" if halves_backslashes else r"\\(%)", r"\1", nightly.split(" ", 5)[5])
    assert subprocess.check_output(["sh", "-c", command]) == b""
    assert awkward.ran() == {"arguments": [*SLEEP, "--max-minutes", "20.0"], "home": str(awkward.home), "nice": 19}


def test_other_cron_lines_are_kept_byte_for_byte(cli, schedulers):
    own = b"MAILTO=me\n\n# caf\xe9\n5 4 * * * backup \\% \x0c\n"
    (schedulers / "table").write_bytes(own)
    for _ in range(2):
        cli("schedule", "install", "--scheduler", "cron")
    assert (schedulers / "table").read_bytes().count(b"# nightcap-sleep") == 2
    cli("schedule", "remove")
    assert (schedulers / "table").read_bytes() == own


def test_the_launchd_agent_is_gentle_and_looks_at_login(cli, awkward):
    (text,) = printed(cli, "launchd", "--at", "02:45").values()
    agent = plistlib.loads(text.encode())
    assert agent["ProgramArguments"] == [str(awkward.python), *SLEEP[:3], "schedule", "sleep", "--at", "02:45"]
    assert agent["EnvironmentVariables"]["NIGHTCAP_HOME"] == str(awkward.home)
    assert agent["StartCalendarInterval"] == {"Hour": 2, "Minute": 45}
    assert (agent["RunAtLoad"], agent["ProcessType"]) == (True, "Background")


def test_the_windows_task_s_arguments_sleep_in_the_right_home(cli, awkward, monkeypatch):
    assert "install Nightcap elsewhere" in cli("schedule", "install", "--print", "--scheduler", "task-scheduler").err
    monkeypatch.setattr(sys, "executable", awkward.real)
    (text,) = printed(cli, "task-scheduler", "--model", "none").values()
    task = ElementTree.fromstring(text)
    assert [task.findtext(f".//{{*}}{tag}") for tag in ("StartWhenAvailable", "Priority")] == ["true", "10"]
    arguments = task.findtext(".//{*}Arguments")
    assert not set("%$") & set(arguments)
    # Windows' rule: backslashes count double only before a quote.
    code = re.sub(r'(\\+)\1?\\"|\\"', lambda m: "\\" * (len(m[0]) // 2 - 1) + '"', arguments[len('-P -c "') : -1])
    assert subprocess.check_output([awkward.real, "-P", "-c", code], env=os.environ | {"NIGHTCAP_HOME": "other"}) == b""
    assert cli("status", "--json").json["last_sleep"]["status"] == "done"


@pytest.mark.parametrize(
    "options",
    [("--at", "24:00"), ("--at", "3"), ("--max-minutes", "0"), ("--max-minutes", "nan"), ("--scheduler", "x")],
)
def test_wrong_options_are_wrong_usage(cli, options):
    assert cli("schedule", "install", *options).code == 2


def test_a_missing_model_or_a_line_break_is_refused_at_once(cli, monkeypatch, tmp_path):
    assert "There is no model" in cli("schedule", "install", "--model", "lost.gguf").err
    (tmp_path / "own.gguf").write_bytes(b"GGUF")
    assert str(tmp_path / "own.gguf") in shlex.split(printed(cli, "cron", "--model", "own.gguf")["crontab"])
    monkeypatch.setenv("NIGHTCAP_HOME", str(tmp_path / "two\nlines"))
    assert "unprintable" in cli("schedule", "install", "--print").err


def test_a_missed_night_is_noticed_and_made_up_for_once(cli, home):
    cli("schedule", "install", "--scheduler", "cron")
    assert home.status().notices == ()
    assert cli("schedule", "sleep").out == "No sleep is due.\n"
    backdate(home.home, days=3)
    assert "has not run" in cli("status").out
    home.add("Use tabs in Makefiles.")
    assert "1 drafted" in cli("schedule", "sleep").out
    assert cli("schedule", "sleep").out == "No sleep is due.\n"
    assert home.status().notices == ()


def test_the_time_due_follows_the_local_clock_across_a_change(monkeypatch):
    with monkeypatch.context() as patched:
        patched.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        clock.tzset()
        before, after = (last_due(time(4), datetime(2026, 3, 29, hour, 30, tzinfo=UTC)) for hour in (1, 2))
    clock.tzset()
    assert (before, after) == (datetime(2026, 3, 28, 3, tzinfo=UTC), datetime(2026, 3, 29, 2, tzinfo=UTC))


def test_a_python_that_is_gone_is_noticed(cli, awkward):
    cli("schedule", "install", "--scheduler", "systemd")
    awkward.python.unlink()
    assert "is gone" in cli("status", "--json").json["notices"][0]


@pytest.mark.parametrize(("carry", "timers"), [(shutil.move, 1), (shutil.copytree, 2)])
def test_a_moved_home_takes_over_its_job_and_a_copy_leaves_it(cli, tmp_path, monkeypatch, carry, timers):
    cli("schedule", "install", "--scheduler", "systemd")
    carry(tmp_path / "home", tmp_path / "elsewhere")
    monkeypatch.setenv("NIGHTCAP_HOME", str(tmp_path / "elsewhere"))
    assert "was installed for" in cli("schedule", "status").out
    cli("schedule", "install", "--scheduler", "systemd")
    assert len(list(tmp_path.rglob("*.timer"))) == timers


def test_a_job_is_removed_even_when_its_home_is_gone(cli, tmp_path, schedulers):
    cli("schedule", "install", "--scheduler", "cron")
    shutil.rmtree(tmp_path / "home")
    assert cli("schedule", "remove", "--json").json == {"removed": True}
    assert (schedulers / "table").read_text() == ""


def test_a_setting_that_the_job_will_not_see_is_named(cli, monkeypatch):
    monkeypatch.setenv("NIGHTCAP_AUTO_APPROVE", "all")
    assert "NIGHTCAP_AUTO_APPROVE" in cli("schedule", "install", "--scheduler", "cron").err


def test_the_service_gets_its_options_and_never_a_token(cli, home, monkeypatch, tmp_path):
    options = ["--port", "7999", "--host", "0.0.0.0", "--sleep-at", "02:00"]
    assert "needs a token" in cli("service", "install", *options).err
    monkeypatch.setenv("NIGHTCAP_TOKEN", "only-in-this-shell")
    assert "does not see NIGHTCAP_TOKEN" in cli("service", "install").err
    tokens.generate(home.home)
    assert cli("service", "install", "--scheduler", "systemd", "--json", *options).json["command"][4:] == [
        "serve",
        *options,
    ]
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"only-in-this" in path.read_bytes()]


def test_a_job_whose_prompts_cannot_be_loaded_is_not_installed(cli, home, schedulers, tmp_path):
    (home.home / "settings.toml").write_text(f"model = 'small'\nprompts = '{tmp_path / 'absent'}'\n")
    refusal = cli("schedule", "install", "--scheduler", "cron")
    assert (refusal.code, "does not exist" in refusal.err, (schedulers / "table").exists()) == (1, True, False)
