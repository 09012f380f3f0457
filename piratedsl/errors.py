"""The errors that reach a user as a message, never as a traceback."""


class PirateError(Exception):
    """Something went wrong, and the message says what."""


class InputError(PirateError):
    """A file, flag or argument is wrong."""


class MissingExtraError(InputError):
    """A feature needs an optional part of the install."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)

    def __str__(self) -> str:
        feature, extra = self.args
        return (
            f"{feature} needs the optional '{extra}' extra. "
            f'In your clone of piratedsl, run: pip install ".[{extra}]"'
        )
