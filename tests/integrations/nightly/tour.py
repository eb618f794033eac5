"""Run every command that does not download, in a scratch folder, and fail if one reaches for the network.

    python tour.py FOLDER

A new command must be added to the tour or to DOWNLOADING. Sleeps use no chat model, so that it is quick.
"""

import io
import os
import shlex
import signal
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

DOWNLOADING = {"init", "demo", "models pull", "bundle create"}
REACHING = {"connect", "sendto", "sendmsg", "getaddrinfo", "gethostbyname", "gethostbyaddr", "getnameinfo"}
# A line that starts with ! has nothing here to work on, so its refusal counts too.
TOUR = """
add 'Use tabs in Makefiles.'
search tabs
add 'Invoices are numbered per year.' --verbatim
add 'The staging queue drains hourly.' --verbatim
add 'Releases are tagged by hand.' --verbatim
import notes.txt
preserve {entry}
release {entry}
intent 'Rotate the logs.'
complete {intent}
brief 'A quiet day.'
sleep
status
drafts
show
stats
calls {draft}
replay {draft}
review
deny {pending} --critique 'Say which project.'
redraft
reject {pending}
approve all
undo {core}
promote {entry}
propose draft.json
edit {pending} 'Indent with tabs.'
retire {core} --reason 'No longer so.'
add 'Use tabs in every script.'
propose draft.json
remember 'Backups run on Sundays.'
correct {core} 'Backups run on Mondays.'
move {core} --scope user
pin {core}
unpin {core}
why {core}
list
memories
conflicts
context
export copilot --to exported
links
unlink exported
diff {pending}
!learn transcript.jsonl
skills pending
skills list
!skills diff absent
!skills approve absent
!skills reject absent
scan
backup --to backup.zip
restore backup.zip
forget {core} --reason 'Not needed.'
purge
tombstones
adopt AGENTS.md
!verify
!share
connect vscode
schedule install --print
schedule status
schedule sleep
schedule remove
service install --print
service status
service remove
!bundle verify exported
doctor
models list
!models calibrate
eval --first 1
prompts list
prompts show judge
prompts copy --to prompts
prompts check prompts
prompts adopt prompts
token
mcp
serve --port 0
""".strip().splitlines()
FILES = {
    "AGENTS.md": "- Reviews need two approvals.\n",
    "notes.txt": "Deploys wait for the changelog.\n",
    "transcript.jsonl": '{"role": "user", "content": "Always sort the imports."}\n',
    "draft.json": '{"operations": [{"kind": "new_core", "content": "Use tabs.", "source_ids": ["{entry}"]}]}',
}
NEWEST = {
    "entry": "entries WHERE status = 'short' AND outcome IS NOT 'declined' AND outcome IS NOT 'drafted'",
    "intent": "intents",
    "draft": "drafts",
    "pending": "operations WHERE status = 'pending'",
    "core": "cores WHERE status = 'current'",
}
attempts = []


def watch(event, details):
    """The server looks up the loopback address that it listens on, which asks nobody."""
    if event.removeprefix("socket.") in REACHING and (event, details[0]) != ("socket.getaddrinfo", "127.0.0.1"):
        attempts.append(f"{event} {details}")
        raise OSError("There is no network on this tour.")


class Said(io.StringIO):
    """Stops the server once it is up."""

    def write(self, text):
        if text.startswith("Serving "):
            signal.raise_signal(signal.SIGINT)
        return super().write(text)


def filled(text):
    from nightcap.api import Nightcap

    for name, rows in NEWEST.items():
        if f"{{{name}}}" in text:
            with Nightcap() as home:
                newest = home.workspace.ledger.value(f"SELECT id FROM {rows} ORDER BY rowid DESC")
            text = text.replace(f"{{{name}}}", newest or "absent")
    return text


def run(line):
    from nightcap.cli.app import main

    sys.argv[1:] = shlex.split(filled(line.lstrip("!")))
    for name in FILES.keys() & set(sys.argv):
        Path(name).write_text(filled(FILES[name]))
    with Path("stdout").open("w") as stdout, redirect_stdout(stdout), redirect_stderr(Said()) as said:
        try:
            main()
        except SystemExit as stop:
            code = stop.code or 0
    if attempts:
        sys.exit(f"`{line}` reached for the network: {attempts[0]}")
    if code not in (0, 1 if line.startswith("!") else 0):
        sys.exit(f"`{line}` ended with {code}: {said.getvalue()}")


def commands(command, path=""):
    parts = getattr(command, "commands", None)
    return {name for word, part in parts.items() for name in commands(part, f"{path}{word} ")} if parts else {path}


def tour(folder, lines):
    folder.mkdir(parents=True)
    os.chdir(folder)
    sys.addaudithook(watch)
    import typer

    from nightcap.base.paths import cache_folder
    from nightcap.cli.commands import whole

    os.environ |= {"NIGHTCAP_CACHE": str(cache_folder()), "NIGHTCAP_HOME": str(folder / "home")}
    os.environ |= {"NIGHTCAP_MODEL": "none", "HOME": str(folder), "XDG_CONFIG_HOME": str(folder), "PATH": ""}
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for line in lines:
        run(line)
    names = {name for name in commands(typer.main.get_command(whole())) if name.strip() not in DOWNLOADING}
    missed = [name for name in names if not any(f"{line} ".lstrip("!").startswith(name) for line in lines)]
    if missed:
        sys.exit(f"The tour leaves out: {', '.join(sorted(missed))}")
    print(f"{len(names)} commands ran, and none reached for the network.", file=sys.stderr)


if __name__ == "__main__":
    tour(Path(sys.argv[1]).absolute(), sys.argv[2:] or TOUR)
