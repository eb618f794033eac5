"""`nightcap --help`: the commands by job, each with its whole first sentence."""

from typing import Any

from typer.core import TyperGroup

JOBS = {
    "Every day": "add sleep review search status",
    "Set up": "init demo connect schedule doctor models",
    "Write notes": "intent complete brief preserve release import learn",
    "Review by command": "drafts show approve edit deny redraft reject undo propose conflicts skills",
    "Look things up": "memories list why context",
    "Change memory directly": "remember promote correct retire move pin unpin",
    "Keep files and the repository in step": "adopt verify share export links unlink diff",
    "Forget and keep safe": "forget purge tombstones scan backup restore",
    "Serve and deploy": "serve mcp token service bundle",
    "Tune": "prompts replay eval stats calls",
}


class CommandsByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        listed = {name: command for name, command in self.commands.items() if not command.hidden}
        width = max(map(len, listed))
        jobs = {job: names.split() for job, names in JOBS.items()}
        placed = " ".join(JOBS.values()).split()
        jobs["Other"] = [name for name in listed if name not in placed]
        for job, names in jobs.items():
            rows = [(name.ljust(width), listed[name].get_short_help_str(1000)) for name in names if name in listed]
            if rows:
                with formatter.section(job):
                    formatter.write_dl(rows)
