"""The text of a bot's file."""

import io
import tokenize

from piratedsl.text import decode


def decode_source(data: bytes, filename: str) -> tuple[str, str]:
    """The text as Python reads it, coding line included, and a warning or "".

    A file that Python refuses is read as a rule file would be, and gets the warning.
    """
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        if b"# coding".decode(encoding) != "# coding":  # such as UTF-16 or punycode
            raise UnicodeError("the coding line is not in the encoding that it names")
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
        text.encode()  # Python refuses lone surrogates, which UTF-7 can spell
    except (SyntaxError, ValueError, LookupError):
        return decode(data), (
            f"{filename}: Python itself would refuse this file's encoding, "
            "so its letters may be misread. Save it as UTF-8, with no coding line."
        )
    return text, ""
