"""The base of everything that is read from a manifest or a settings file."""

from pathlib import Path
from typing import Annotated, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from kampff.errors import InputError, describe_invalid

Share = Annotated[float, Field(ge=0, le=1)]
# Names become file names, so they may not hold a path.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$")]


class Settings(BaseModel):
    """Immutable, and strict about keys so that a typo cannot pass for a default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def from_yaml(cls, path: Path) -> Self:
        try:
            return cls.model_validate(yaml.safe_load(path.read_bytes()))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        except yaml.YAMLError as error:
            raise InputError(f"{path}: {error}") from error
        except ValidationError as error:
            raise InputError(f"{path}: {describe_invalid(error)}") from error
