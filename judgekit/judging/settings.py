"""A judge as it is written in judgekit.yaml."""

import json
import re
from contextlib import suppress
from typing import Any, Self
from urllib.parse import parse_qs, urlsplit

from pydantic import Field, FiniteFloat, field_validator, model_validator

from judgekit.core.errors import listed, quoted
from judgekit.core.settings import Amount, FieldError, FunctionName, Names, Settings
from judgekit.judging.vendors import VENDORS

# judgekit builds these parts of a request itself, or could not read or price the reply with them.
_CREDENTIAL = re.compile(
    r'"([\w-]*(?:api[_-]?key|secret_access_key|(?:access|session|ad)_token)|authorization)": "[^"]{12}', re.IGNORECASE
)
_RESERVED = {"model", "messages", "system", "n", "stream", "max_tokens", "max_completion_tokens", "output_config"}
_ONLY_FOR = {"api_version": ["azure"], "region": ["bedrock", "vertex"], "project": ["vertex"]}


class Price(Settings):
    """US dollars for a million tokens."""

    input: Amount
    output: Amount


class ReplyRule(Settings):
    """How the reply to a user's own prompt is read."""

    pattern: str | dict[str, str] = ""
    """For the only dimension, or for each: a regular expression whose one group is the value."""
    keys: dict[str, str] = Field({})
    """For a JSON reply: the key that holds each dimension, where it is not the dimension's name."""
    values: dict[str, str] = Field({})
    """The grader's own words, and the rubric's value for each."""

    @field_validator("pattern")
    @classmethod
    def _has_one_group(cls, patterns: str | dict[str, str]) -> str | dict[str, str]:
        for pattern in patterns.values() if isinstance(patterns, dict) else filter(None, [patterns]):
            try:
                groups = re.compile(pattern).groups
            except re.error as error:
                raise ValueError(f"{quoted(pattern)} is not a regular expression ({error.msg})") from None
            if groups != 1:
                raise ValueError(f"{quoted(pattern)} needs one pair of parentheses, around the value")
        return patterns


class RunSettings(Settings):
    """How a judge is run. None of this can change a verdict, so it is not in the fingerprint."""

    concurrency: int | None = Field(None, ge=1, le=1024)
    timeout: float = Field(120, gt=0, le=3600)
    early_stop: bool = True
    api_key_env: str | None = None
    price: Price | None = None
    batch_size: int | None = Field(None, ge=1)
    region: str | None = None
    project: str | None = None

    @field_validator("region")
    @classmethod
    def _is_a_region(cls, region: str) -> str:
        if not re.fullmatch(r"[a-z0-9-]{2,40}", region):
            raise ValueError("write a region's id, such as us-east-1")
        return region

    @field_validator("api_key_env")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,63}", name):
            raise ValueError("write the name of an environment variable in capitals, never the key itself")
        return name


class JudgeSettings(RunSettings):
    """One judge's entry in judgekit.yaml. docs/judges.md describes each setting."""

    model: str | None = None
    base_url: str | None = None
    api_version: str | None = None
    temperature: FiniteFloat | None = None
    effort: str | None = None
    max_tokens: int = Field(4096, ge=1, le=1_000_000)
    extra: dict[str, Any] = Field({})
    per_dimension: bool = False
    probabilities: bool = False
    prompt: str | None = None
    examples: bool = False
    reply: ReplyRule = ReplyRule()

    function: FunctionName | None = None
    depends_on: Names = ()

    dimensions: Names = ()
    samples: int = Field(1, ge=1, le=50)

    @property
    def running(self) -> RunSettings:
        """The settings that cannot change a verdict."""
        return RunSettings(**{name: getattr(self, name) for name in RunSettings.model_fields})

    @model_validator(mode="before")
    @classmethod
    def _split_azure_address(cls, data: Any) -> Any:
        """Take the whole address that Azure's portal shows for a deployment as its endpoint and `api_version`."""
        if not (isinstance(data, dict) and str(data.get("model")).lower().startswith("azure:")):
            return data
        parts = urlsplit(str(data.get("base_url")))
        path, found, _ = parts.path.partition("/openai/deployments/")
        if not (version := parse_qs(parts.query).get("api-version")) and not found:
            return data
        endpoint = parts._replace(path=path, query="").geturl()
        return {"api_version": version and version[0], **data, "base_url": endpoint}

    @field_validator("model")
    @classmethod
    def _names_its_provider(cls, model: str) -> str:
        provider, _, name = model.partition(":")
        if provider.strip().lower() not in VENDORS or not name.strip():
            raise ValueError(
                f"write openai:MODEL, or for openai one of {listed([*VENDORS][1:])}. For another server, add base_url"
            )
        return f"{provider.strip().lower()}:{name.strip()}"

    @field_validator("base_url")
    @classmethod
    def _holds_no_secret(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("write a whole address, such as http://127.0.0.1:8089/v1")
        if "api-version" in parse_qs(parts.query):
            raise ValueError("for Azure OpenAI, write the model as azure:DEPLOYMENT")
        if "@" in parts.netloc or parts.query:
            raise ValueError("it is written into the certificate, so it may hold no password or query. Use api_key_env")
        return url.rstrip("/")

    @field_validator("extra")
    @classmethod
    def _parse_extra(cls, extra: dict[str, Any]) -> dict[str, Any]:
        if taken := sorted(_RESERVED & extra.keys()):
            raise ValueError(f"{quoted(taken[0])} cannot be set here")
        parsed = {name: _as_json(value) for name, value in extra.items()}
        if key := _CREDENTIAL.search(json.dumps(parsed, default=str)):
            raise ValueError(f"it is written into the certificate, so it may hold no {key[1]}. Use api_key_env")
        return parsed

    @model_validator(mode="after")
    def _is_model_or_function(self) -> Self:
        if (self.model is None) == (self.function is None):
            raise FieldError("a judge has either a model or a function", "model")
        for_a_function = {"function", "depends_on", "dimensions", "samples", "concurrency", "early_stop"}
        for name in sorted(self.model_fields_set - for_a_function if self.function else []):
            raise FieldError("only a judge with a model has it", name)
        if self.model and self.depends_on:
            raise FieldError("only a judge with a function has it", "depends_on")
        if "reply" in self.model_fields_set and not self.prompt:
            raise FieldError("it says how to read the reply to your own prompt, and there is no prompt", "reply")
        for name, providers in _ONLY_FOR.items():
            if getattr(self, name) and str(self.model).partition(":")[0] not in providers:
                raise FieldError(f"only a model on {' or '.join(providers)} has it", name)
        if self.examples and not self.prompt:
            raise FieldError("it adds the rubric's examples to your own prompt, and there is no prompt", "examples")
        return self


def _as_json(value: Any) -> Any:
    """Return the value with text such as "7" or "true" parsed as JSON, since settings are read as text."""
    if isinstance(value, dict):
        return {key: _as_json(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [_as_json(entry) for entry in value]
    with suppress(ValueError, TypeError):
        return json.loads(value)
    return value
