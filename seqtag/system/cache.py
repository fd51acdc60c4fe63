"""The user's cache, for what can always be made again."""

from __future__ import annotations

from pathlib import Path


def folder(name: str) -> Path:
    """Where things of one kind are kept. It may not exist yet."""
    import platformdirs

    return Path(platformdirs.user_cache_dir("ssd-tf"), name)
