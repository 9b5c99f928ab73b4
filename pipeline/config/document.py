"""Reading a TOML file into a pydantic model, with one plain message for a mistake."""

import tomllib
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, ValidationInfo

from pipeline.errors import InputError

Key = Sequence[str | int]


class Table(BaseModel):
    """A TOML table: frozen, and with no keys but the declared ones."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", hide_input_in_errors=True, defer_build=True
    )


T = TypeVar("T", bound=Table)


def _beside_file(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", ""), path.expanduser())


Location = Annotated[Path, AfterValidator(_beside_file)]
"""A path, relative to the file that names it."""

_MENDS = {
    "missing": "this is required; add it",
    "tuple_type": "write a list: [...] for values, or [[double brackets]] for tables",
    "model_type": "write a table: [single brackets] for one, [[double brackets]] for each of many",
    "dict_type": 'write a table, such as { Name = "value" }',
    "string_type": "write text in quotes",
    "path_type": "write a path in quotes",
}


def mistake(path: Path, key: Key, mend: str) -> InputError:
    """The error for one key. Items of a list are counted from 1, as people count them."""
    dotted = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in key)
    return InputError(f"{path}: {dotted.lstrip('.') or 'top level'}: {mend}.")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not UTF-8 text; save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: this is not valid TOML: {error}.") from None


def _tables_in(annotation: Any) -> list[type[Table]]:
    if isinstance(annotation, type) and issubclass(annotation, Table):
        return [annotation]
    return [table for inner in get_args(annotation) for table in _tables_in(inner)]


def _unknown_key(schema: type[Table], key: Key) -> str:
    for part in key[:-1]:
        if part in schema.model_fields:
            schema = _tables_in(schema.model_fields[str(part)].annotation)[0]
    known = list(schema.model_fields)
    if near := get_close_matches(str(key[-1]).lower(), known, 1):
        return f"unknown key; the nearest known one is `{near[0]}`"
    return f"unknown key; remove it, or move it to its own table (known here: {', '.join(known)})"


def validate(schema: type[T], document: dict[str, Any], path: Path) -> T:
    """Check `document`, read from `path`, and report its first mistake."""
    try:
        return schema.model_validate(document, context={"folder": path.absolute().parent})
    except ValidationError as invalid:
        # A misspelt key also leaves the right one missing, and the spelling is the better clue.
        error = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
        if error["type"] == "extra_forbidden":
            mend = _unknown_key(schema, error["loc"])
        else:
            message = (
                error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            )
            mend = _MENDS.get(error["type"], message)
        raise mistake(path, error["loc"], mend) from None
