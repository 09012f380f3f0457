"""The errors with which a league refuses a request, and the HTTP status of each."""

from piratedsl.errors import InputError


class UnknownTokenError(InputError):
    """The token is wrong or has been revoked."""


class NotYoursError(InputError):
    """The bot belongs to somebody else."""


class TooLateError(InputError):
    """The deadline has passed."""


class NotFoundError(InputError):
    """There is no such bot, entrant, submission or game."""


class UploadTooLargeError(InputError):
    """An upload is over the size limit."""


class TooOftenError(InputError):
    """An entrant has to wait before submitting again."""


def status_of(refusal: InputError) -> int:
    statuses: dict[type, int] = {
        UnknownTokenError: 401,
        NotYoursError: 403,
        TooLateError: 403,
        NotFoundError: 404,
        UploadTooLargeError: 413,
        TooOftenError: 429,
    }
    return statuses.get(type(refusal), 400)
