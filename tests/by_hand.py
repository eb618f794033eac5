"""Reading and editing a file as its owner would, with its line ends kept."""


def text(path):
    return path.read_bytes().decode()


def change(path, old, new):
    assert old in text(path)
    path.write_bytes(text(path).replace(old, new).encode())
    return path.read_bytes()
