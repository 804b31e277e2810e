"""Settings for finding near-duplicates, and what is found."""

from pydantic import Field

from goldset.model.base import Model
from goldset.model.fields import Text


class SimilaritySettings(Model):
    """The `similarity` section of goldset.yaml."""

    enabled: bool = Field(True, description="Whether `check` compares meanings, which needs the model.")
    model: Text | None = Field(None, description="The ONNX embedding model: a hub name or a local folder.")
    threshold: float = Field(0.9, gt=0, le=1, description="The cosine similarity from which two texts are near.")


class Member(Model):
    id: str
    nearest: str
    """The member of another family that it is most like."""
    similarity: float


class Group(Model):
    """Cases that are linked by near pairs."""

    members: list[Member]
    same_expectation: bool

    @property
    def ids(self) -> list[str]:
        return [member.id for member in self.members]
