"""A flag for each setting. Values stay text: `Settings` checks them, as it does for TOML."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import click

from hubwalk.cli.graphing import Command
from hubwalk.config.settings import SETTINGS, Settings


def setting_options(names: Collection[str], **helps: str) -> Callable[[Command], Command]:
    """`helps` replace those of some settings."""

    def decorate(command: Command) -> Command:
        defaults = Settings().as_dict()
        for name in reversed([it for it in SETTINGS if it in names]):
            setting, default = SETTINGS[name], defaults[name]
            flag = setting.flag or name.replace("_", "-")
            if not setting.placeholder:
                help = f"{setting.help} Default: {'on' if default else 'off'}."
                command = click.option(f"--{flag}/--no-{flag}", name, default=None, help=help)(
                    command
                )
                continue
            note = "" if default in (None, ()) else f" Default: {default}."
            command = click.option(
                f"--{flag}",
                name,
                metavar=setting.placeholder,
                multiple=bool(setting.flag),
                help=helps.get(name) or setting.help + (" Repeats." if setting.flag else note),
            )(command)
        return command

    return decorate


def given_settings(flags: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value not in (None, ())}
