"""Paths as users give them."""

import os
from pathlib import Path

AnyPath = str | os.PathLike[str]


def user_path(path: AnyPath) -> Path:
    """With ~ expanded. `Path.expanduser` would raise for a name like ~draft."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
