"""Every failure that goldset expects. A message says where, what is wrong and what to do next."""


class GoldsetError(Exception):
    """The base of every expected failure."""


class InvalidError(GoldsetError):
    """A file or a value doesn't have the shape that it must have."""


class FieldsError(InvalidError):
    """The fields of one record are invalid."""

    def __init__(self, heading: str, *problems: str) -> None:
        super().__init__("\n  ".join([heading, *problems]))
        self.problems = problems


class UsageError(InvalidError):
    """Options that don't go together."""


class NotFoundError(GoldsetError):
    """No such workspace, dataset, entry or release."""


class RefusedError(GoldsetError):
    """The request is well formed, and a rule of the dataset forbids it."""


class IntegrityError(GoldsetError):
    """Stored data is missing or doesn't match its hash."""


class ScanError(GoldsetError):
    """Text couldn't be scanned for personal data, so none of it was let through."""
