"""A version of a bot, as it travels from the store to the process that runs it."""

from pathlib import Path

import attrs

from piratedsl.errors import InputError
from piratedsl.players.spec import BotSpec


@attrs.frozen
class BotCode:
    """A bot's source and options, as plain text: nothing parses it outside a sandbox."""

    id: int
    name: str
    source: str = attrs.field(repr=False)
    filename: str
    house: bool = False
    arguments: str = "{}"  # a house bot's parameters, as a Python literal
    bundled: str | None = None

    @classmethod
    def of_house_bot(cls, spec: BotSpec) -> "BotCode":
        """Its id is 0 until it is stored."""
        if spec.source is None or spec.helpers or spec.package:
            raise InputError(
                f"{spec.label} cannot be a house bot: a league's bot is one Python file"
            )
        text, filename = spec.source.text, Path(spec.source.path).name
        return cls(0, spec.label, text, filename, True, repr(spec.arguments), spec.bundled)
