"""Settings from a TOML file, or from a preset that ships with hubwalk."""

import tomllib
from pathlib import Path
from typing import Any

from hubwalk.config.settings import Settings
from hubwalk.core.errors import InputError, UsageError
from hubwalk.core.paths import AnyPath, user_path

_PRESETS = Path(__file__).parent / "presets"


def preset_names() -> list[str]:
    return sorted(path.stem for path in _PRESETS.glob("*.toml"))


def read_config(name: AnyPath) -> dict[str, Any]:
    """The settings in a file, checked. Paths in it are relative to the current folder."""
    path = user_path(name)
    if not path.is_file() and str(name) in preset_names():
        path = _PRESETS / f"{name}.toml"
    try:
        changes = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        Settings().updated(changes)
    except OSError as error:
        raise InputError(
            f"Cannot read {name}: {error.strerror}. "
            f"Give a TOML file, or one of the presets {', '.join(preset_names())}."
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8, as TOML must be. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(
            f'{name} is not valid TOML: {error}. Write lines like max_pages = 500 or model = "svm".'
        ) from None
    except UsageError as error:
        raise UsageError(f"{name}: {error}") from None
    return changes
