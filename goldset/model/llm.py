"""Settings for the language model."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from goldset.model.base import Model
from goldset.model.fields import Text


def _url(text: str) -> str:
    if not text.lower().startswith(("http://", "https://")):
        raise ValueError("must start with http:// or https://")
    return text


class ModelSettings(Model):
    """The `model` section of goldset.yaml. The API key comes from the environment, never from a file."""

    provider: Literal["anthropic", "openai"] = Field(
        "anthropic", description="The API to speak. `openai` is any endpoint with OpenAI's chat completions."
    )
    name: Text = Field("claude-sonnet-5-6", description="The model's id.")
    base_url: Annotated[Text, AfterValidator(_url)] | None = Field(
        None, description="The endpoint. Default: ANTHROPIC_BASE_URL or OPENAI_BASE_URL, or else the provider's own."
    )
    concurrency: int = Field(4, ge=1, le=64, description="How many requests may be under way at once.")

    @model_validator(mode="after")
    def _names_its_model(self) -> Self:
        if self.provider == "openai" and "name" not in self.model_fields_set:
            raise ValueError('needs the "name" of a model that the endpoint serves')
        return self
