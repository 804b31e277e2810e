"""Settings for grading an agent."""

from pydantic import Field

from goldset.model.base import Model


class GradingSettings(Model):
    """The `grading` section of dataset.yaml."""

    holdout_before_major: bool = Field(False, description="A major release needs a holdout run of the same agent.")
