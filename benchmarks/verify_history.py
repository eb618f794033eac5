"""Adopt a repository's instruction file at an old commit, verify at its newest, and print every doubt for reading.

python benchmarks/verify_history.py CLONE FILE COMMIT
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from nightcap.api import Nightcap


def git(root: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True, check=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("clone", "file", "commit"):
        parser.add_argument(name)
    options = parser.parse_args()
    clone = Path(options.clone).resolve()
    newest = git(clone, "rev-parse", "HEAD").strip()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "checkout")
        git(clone, "clone", "-q", "--shared", "--no-checkout", str(clone), str(root))
        git(root, "remote", "remove", "origin")
        git(root, "update-ref", "refs/heads/main", git(clone, "rev-parse", options.commit).strip())
        git(root, "symbolic-ref", "HEAD", "refs/heads/main")
        git(root, "checkout", "HEAD", "--", options.file)
        with Nightcap(Path(scratch, "home"), project=root) as home:
            adoption = home.adopt(root / options.file)
            # The old file would be brought up to date by its authors' later edits, which is not what is measured.
            home.unlink("all")
            git(root, "update-ref", "refs/heads/main", newest)
            if git(root, "ls-tree", "HEAD", ".gitignore"):
                git(root, "checkout", "HEAD", "--", ".gitignore")
            done = home.verify()
            drafted = {operation.id: operation for operation in done.draft.operations} if done.draft else {}
            for doubt in done.doubts:
                operation = drafted.get(str(doubt.operation_id))
                print(f"\n[{operation.kind if operation else 'ask'}] {doubt.core.content}\n  ! {doubt.reason}")
                if operation and operation.kind == "supersede":
                    lines = set(doubt.core.content.split("\n"))
                    print(*(f"  + {line}" for line in operation.content.split("\n") if line not in lines), sep="\n")
            print(
                f"\n{done.cores} rules, {len(adoption.refused)} refused, {done.cited} cited, "
                f"{len(done.doubts)} doubtful, {len(drafted)} drafted"
            )


if __name__ == "__main__":
    main()
