"""A folder to measure in, with a key and a git identity of its own."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        for name in "GOLDSET_IDENTITY", "GOLDSET_DATASET", "PYTHONDONTWRITEBYTECODE":
            os.environ.pop(name, None)
        os.environ |= {"XDG_CONFIG_HOME": f"{folder}/config", "DVC_SITE_CACHE_DIR": f"{folder}/dvc"}
        os.environ |= {f"GIT_{who}_{what}": "bench" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
        yield Path(folder)
