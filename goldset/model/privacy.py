"""Settings for finding personal data."""

from pydantic import Field

from goldset.model.base import Model
from goldset.model.fields import Regex, Text


class PrivacySettings(Model):
    """The `privacy` section of goldset.yaml."""

    model: Text | None = Field(None, description="The model that finds names: a hub name or a local folder.")
    allow: list[Text] = Field(default_factory=list, description="Values that are never personal data.")
    patterns: dict[Text, Regex] = Field(
        default_factory=dict, description="Further kinds of personal data: a name, and a regular expression."
    )
