"""Dotted names, such as `shop.billing.tax`, and the files and packages that they stand for."""

from .tree import Tree

_SUFFIXES = (".py", ".java", ".kt", ".scala")


def _bare(path: str) -> str:
    return next((path.removesuffix(suffix) for suffix in _SUFFIXES if path.endswith(suffix)), path)


def _is_package(tree: Tree, folder: str) -> bool:
    return any(path.endswith(_SUFFIXES) for path in tree.files_under(folder))


def paths(tree: Tree, dotted: str) -> list[str]:
    within = dotted.replace(".", "/")
    files = [path for suffix in _SUFFIXES for path in tree.ending_in(within + suffix)]
    return files or [folder for folder in tree.ending_in(within) if _is_package(tree, folder)]


def beginnings(dotted: str) -> list[str]:
    """Longest first. What follows a module is a name inside it, and one word alone may be anything."""
    parts = dotted.split(".")
    return [".".join(parts[:length]) for length in range(len(parts), 1, -1)]


def _as_dotted(path: str) -> str:
    return "." + _bare(path).replace("/", ".")


def part_at(dotted: str, path: str) -> str:
    """The beginning of the name that this path stands for."""
    return next((part for part in beginnings(dotted) if _as_dotted(path).endswith("." + part)), dotted)


def renamed(dotted: str, old: str, new: str) -> str | None:
    """None if it has left the folder that such names start from."""
    root = _bare(old)[: -len(dotted)]
    parts = _bare(new).removeprefix(root).removesuffix("/__init__").split("/")
    # With no folder above it, only the first part shows that the new name starts at the same place.
    is_in_place = new.startswith(root) if root else parts[0] == dotted.partition(".")[0]
    return ".".join(parts) if is_in_place and all(map(str.isidentifier, parts)) else None
