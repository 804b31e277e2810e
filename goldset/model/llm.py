"""Settings for the language model."""

from pydantic import Field

from goldset.model.base import Model
from goldset.model.fields import Positive, Text


class ModelSettings(Model):
    """The `model` section of goldset.yaml. The API key comes from the environment, never from a file."""

    name: Text = Field("claude-sonnet-5-6", description="The model's id.")
    base_url: Text | None = Field(None, description="The endpoint. Default: the SDK's own.")
    concurrency: Positive = Field(4, description="How many requests may be under way at once.")
