"""A version of a bot, as it travels from the store to the process that runs it."""

import attrs


@attrs.frozen
class Entry:
    """Plain text throughout. Nothing parses the source before it reaches a sandbox."""

    id: int
    name: str
    source: str = attrs.field(repr=False)
    filename: str
    house: bool = False
    arguments: str = "{}"  # a house bot's parameters, as a Python literal
    bundled: str | None = None
