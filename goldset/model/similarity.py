"""Settings for finding near-duplicates."""

from pydantic import Field

from goldset.model.base import Model
from goldset.model.fields import Text


class SimilaritySettings(Model):
    """The `similarity` section of goldset.yaml."""

    model: Text | None = Field(None, description="The embedding model: a hub name or a local folder.")
