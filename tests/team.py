"""People with a home and a clone each, around one remote."""

from checkouts import commit, git, start

from nightcap.api import Nightcap


class Member:
    def __init__(self, folder, remote, **settings):
        folder.mkdir()
        git(folder, "clone", "-q", str(remote), "shop")
        self.root = (folder / "shop").resolve()
        self.folder = self.root / ".nightcap" / "cores"
        self.home = Nightcap(folder / "home", project=self.root, **settings)

    def exchange(self):
        """Commit, merge and push. A conflict in git fails the test."""
        if git(self.root, "status", "--porcelain"):
            commit(self.root)
        git(self.root, "pull", "-q", "--no-rebase", "--no-edit")
        git(self.root, "push", "-q")

    def send(self):
        report = self.home.share()
        self.exchange()
        return report

    def receive(self):
        self.exchange()
        return self.home.share()

    def accept(self):
        self.receive()
        assert self.home.approve("all").stale == ()

    def knows(self):
        return sorted(core.content for core in self.home.cores(scope="project"))

    def core(self, words):
        return next(core for core in self.home.cores() if words in core.content)

    def pending(self):
        return [case.operation for case in self.home.show()]

    def files(self):
        return {path.name: path.read_text("utf-8") for path in self.folder.glob("*.md")}

    def put(self, name, text):
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


class Team:
    def __init__(self, folder):
        self.folder = folder
        self.members = []
        seed = start(folder / "seed")
        commit(seed, {"README.md": "A shop.\n"})
        git(folder, "clone", "-q", "--bare", str(seed), "shop.git")

    def join(self, **settings):
        self.members.append(Member(self.folder / f"member{len(self.members)}", self.folder / "shop.git", **settings))
        return self.members[-1]

    def close(self):
        for member in self.members:
            member.home.close()
