"""What a path, with forward slashes, says about the part that its file plays."""

import re

_TEST = re.compile(
    r"(?:^|/)(?:tests?/|test_[^/]*$|[^/]*_test\.py$|conftest\.py$|tests\.py$)|^(?:t|testing)/"
)


def is_test(path: str) -> bool:
    """Say whether the path is named as tests are, or lies among them."""
    return _TEST.search(path) is not None


def speaks_for_package(path: str) -> bool:
    """Say whether the file's docstring is about its package, and so every neighbour."""
    return path.rpartition("/")[2] in ("__init__.py", "__main__.py")
