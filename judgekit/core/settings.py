"""The base model and field types for settings that users write, in YAML or on the command line."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator


class FieldError(ValueError):
    """A rule between fields is broken. `path` leads to the field at fault, so that its line can be named."""

    def __init__(self, message: str, *path: str | int) -> None:
        super().__init__(message)
        self.path = path


class Settings(BaseModel):
    """The base of all settings. It refuses unknown keys, so that a typo cannot pass, and ignores empty ones."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _plain_keys(cls, data: object) -> object:
        if not isinstance(data, dict):
            return data
        return {setting_key(key): value for key, value in data.items() if value is not None}


def setting_key(key: object) -> str:
    """Return a key in its standard spelling: `Pass at` and `pass-at` both give `pass_at`."""
    return "_".join(str(key).casefold().replace("-", " ").split())


def _function_name(written: str) -> str:
    module, _, name = written.partition(":")
    module = module.removesuffix(".py").replace("/", ".")
    if not all(part.isidentifier() for part in [*module.split("."), name]):
        raise ValueError("write MODULE:FUNCTION, such as checks:grade for grade() in checks.py")
    return f"{module}:{name}"


def _as_list(entries: object) -> object:
    return entries if isinstance(entries, list | tuple) else [entries]


Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
FunctionName = Annotated[str, AfterValidator(_function_name)]
OneOrMany = BeforeValidator(_as_list)
Names = Annotated[tuple[str, ...], OneOrMany]
