"""DVC, run as a program: its Python API prints, and resolves paths against the process's folder."""

import os
import re
import sys
from pathlib import Path

from goldset.errors import GoldsetError, IntegrityError
from goldset.store.layout import STORE

REMOTE = "goldset"
CONFIG = ".dvc/config"
CACHE = ".dvc/cache"
_NEW_CONFIG = f"""\
[core]
    analytics = false
    check_update = false
    remote = {REMOTE}
['remote "{REMOTE}"']
    url = {Path(STORE).name}
"""
# Without this, a clone with core.autocrlf=true gets changed objects, which DVC then deletes.
_STORE_ATTRIBUTES = "* -text -diff\n"
# A setting that is named like a secret, or a URL with a password.
_CREDENTIAL = re.compile(r"(?im)^\s*\w*(secret|password|token|_key|connection_string)\w*\s*=|://[^/\s]*:[^/\s]*@")
OWN_FILES = [CONFIG, ".dvc/.gitignore", ".dvcignore", f"{STORE}/.gitattributes"]


class DvcError(GoldsetError):
    """DVC refused or failed."""


def run(root: Path, *arguments: str) -> str:
    import subprocess

    # -P keeps a dvc.py or yaml.py in the workspace from being imported in place of the real one.
    done = subprocess.run(
        [sys.executable, "-P", "-m", "dvc", *arguments],
        cwd=root,
        env=os.environ | {"DVC_NO_ANALYTICS": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise DvcError(f"dvc {arguments[0]} failed:\n{(done.stderr or done.stdout).strip()}")
    return done.stdout


def set_up(root: Path, *, in_subfolder: bool) -> str:
    """Make `root` a DVC project with a default remote, and give that remote's name. One that exists is kept."""
    if not (root / CONFIG).exists():
        run(root, "init", *(["--subdir"] if in_subfolder else []))
        (root / CONFIG).write_text(_NEW_CONFIG, encoding="utf-8", newline="\n")
    elif remote := _default_remote(root):
        return remote
    else:
        run(root, "remote", "add", "--default", REMOTE, STORE)
    (root / STORE).mkdir(exist_ok=True)
    (root / STORE / ".gitattributes").write_text(_STORE_ATTRIBUTES, encoding="utf-8", newline="\n")
    return REMOTE


def _default_remote(root: Path) -> str | None:
    try:
        return run(root, "config", "core.remote").strip()
    except DvcError:
        return None


def track(root: Path, files: list[Path]) -> None:
    """Add the files and push them to the default remote. That it succeeds doesn't prove that they arrived."""
    names = [file.relative_to(root).as_posix() for file in files]
    run(root, "add", *names)
    run(root, "push", *names)


def uses_store(root: Path) -> bool:
    """Whether the default remote is the folder in git. Asking DVC costs a second, so it is asked only in doubt."""
    config = root / CONFIG
    as_written = config.exists() and config.read_text(encoding="utf-8") == _NEW_CONFIG
    return (as_written and not config.with_suffix(".local").exists()) or _default_remote(root) == REMOTE


def holds_credentials(root: Path) -> bool:
    config = root / CONFIG
    return config.exists() and bool(_CREDENTIAL.search(config.read_text(encoding="utf-8", errors="replace")))


def cache_folder(root: Path) -> Path:
    return Path(run(root, "cache", "dir").strip())


def pointer(file: Path) -> Path:
    return file.with_name(file.name + ".dvc")


def object_name(file: Path) -> str:
    """Where a tracked file's content lies, below a DVC cache or remote."""
    text = pointer(file).read_bytes() if pointer(file).exists() else b""
    if not (match := re.search(rb"\bmd5: '?([0-9a-f]{2})([0-9a-f]{30})\b", text)):
        raise IntegrityError(f"{pointer(file)} is missing or damaged. Restore it with git checkout.")
    return f"files/md5/{match[1].decode()}/{match[2].decode()}"
