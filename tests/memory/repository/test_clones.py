import shutil

import pytest
from checkouts import commit, git, start

from nightcap.api import Nightcap

FACT = "The shop uses pnpm."


def remember(root, words=FACT):
    with Nightcap(project=root) as home:
        return home.remember(words).scope


def known(root):
    with Nightcap(project=root) as home:
        return [core.content for core in home.cores()]


def repository(root, url=None):
    start(root)
    commit(root, {"README.md": str(root)})
    if url:
        git(root, "remote", "add", "origin", url)
    return root


def clone(source, to, url=None, *options):
    git(source, "clone", "-q", *options, source.as_uri(), str(to))
    if url:
        git(to, "remote", "set-url", "origin", url)
    return to


@pytest.fixture
def shop(tmp_path):
    root = repository(tmp_path / "shop", "https://user:token@git.example.org/team/shop.git")
    remember(root)
    return root


@pytest.mark.parametrize(
    "url",
    [None, "git@git.example.org:Team/shop", "ssh://git@git.example.org:22/team/shop.git/", "git@new.example:a/shop"],
)
def test_a_fresh_clone_finds_its_memory_and_a_read_writes_nothing_there(shop, tmp_path, url):
    fresh = clone(shop, tmp_path / "fresh", url)
    assert known(fresh) == [FACT]
    assert not (fresh / ".git" / "nightcap-project").exists()
    assert remember(fresh, "Use tabs.") == remember(shop)
    assert known(shop) == [FACT, "Use tabs."]


def test_the_first_checkout_may_be_gone_and_the_clone_shallow(shop, tmp_path):
    commit(shop, {"more": "More."})
    fresh = clone(shop, tmp_path / "fresh", "https://git.example.org/team/shop", "--depth", "1")
    (shop / ".git").rename(tmp_path / "gone")
    assert known(fresh) == [FACT]


def test_a_remote_that_was_added_later_counts(tmp_path):
    root = start(tmp_path / "shop")
    remember(root)
    commit(root, {"a": "a"})
    git(root, "remote", "add", "origin", "git@example.org:team/shop")
    assert known(clone(root, tmp_path / "fresh", "https://example.org/team/shop")) == [FACT]


@pytest.mark.parametrize("url", [None, "https://git.example.org/other/shop", "https://git.example.org/team/shop"])
def test_an_unrelated_repository_of_the_same_name_or_address_stays_apart(shop, tmp_path, url):
    other = repository(tmp_path / "other" / "shop", url)
    assert known(other) == []
    assert remember(other, "Use tabs.") != remember(shop)


def test_two_projects_from_one_template_stay_apart(tmp_path):
    template = repository(tmp_path / "template")
    first, second = (clone(template, tmp_path / name, f"git@example.org:team/{name}") for name in ("a", "b"))
    for root in (first, second):
        git(root, "remote", "add", "upstream", "git@example.org:kit/template")
    remember(first)
    assert known(second) == []


def test_a_clone_with_an_id_of_its_own_keeps_it(shop, tmp_path):
    older = clone(shop, tmp_path / "older")
    (older / ".git" / "nightcap-project").write_text("0123456789abcdef")
    assert remember(older, "Use tabs.") == "project:0123456789abcdef"
    assert known(older) == ["Use tabs."]


def test_a_second_clone_does_not_take_the_firsts_linked_files(shop, tmp_path):
    fresh = clone(shop, tmp_path / "fresh")
    with Nightcap(project=shop) as home:
        home.export("agents", scope="project")
    remember(fresh, "Use tabs.")
    assert "Use tabs." in (shop / "AGENTS.md").read_text()
    assert not (fresh / "AGENTS.md").exists()


def test_a_submodule_sees_its_parents_memory_and_a_mere_neighbour_does_not(shop, tmp_path):
    library = repository(tmp_path / "library")
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library), "vendor/my library")
    inside = shop / "vendor" / "my library"
    assert known(inside) == [FACT]
    remember(inside, "Use tabs.")
    assert (known(inside), known(shop)) == ([FACT, "Use tabs."], [FACT])
    shutil.copytree(library, shop / "neighbour")
    assert known(shop / "neighbour") == []
