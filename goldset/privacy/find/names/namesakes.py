"""Brands and terms that bear a person's name."""

from functools import cache
from importlib.resources import files

from goldset.privacy.text.folding import fold
from goldset.privacy.text.literals import Literals


@cache
def _namesakes() -> list[str]:
    lines = files(__package__).joinpath("namesakes.txt").read_text("utf-8").splitlines()
    return [name for line in lines if not line.startswith("#") for name in line.split(", ")]


@cache
def single_namesakes() -> frozenset[str]:
    return frozenset(fold(name) for name in _namesakes() if " " not in name)


@cache
def brands() -> Literals:
    """Namesakes of several words. One word alone, such as Claude or Wilson, may well be a customer."""
    names = [name for name in _namesakes() if " " in name]
    return Literals((form, "") for name in names for form in (name, name.replace(" ", "-"), name.replace(".", "")))
