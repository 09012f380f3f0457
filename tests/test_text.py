import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from piratedsl.text import decode

LINES = st.text(st.characters(codec="utf-8", exclude_characters="\r\0\ufeff"))
MARKS = {
    "utf-8": codecs.BOM_UTF8,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
    "utf-32-le": codecs.BOM_UTF32_LE,
    "utf-32-be": codecs.BOM_UTF32_BE,
}


@given(LINES, st.sampled_from(list(MARKS)))
def test_unicode_is_never_second_guessed(text, encoding):
    assert decode(text.encode()) == decode(MARKS[encoding] + text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"", ""),
        (b"\xe9", "é"),
        (b"caf\xe9 \x80\r\n\x93x\x94\r", "café €\n“x”\n"),
        (b"\xe9\x81", "é\ufffd"),
        (b"# coding: cp1251\n\xe9", "# coding: cp1251\né"),
        (b"+/v8 +AOk-", "+/v8 +AOk-"),
    ],
)
def test_anything_else_is_windows_1252(data, text):
    assert decode(data) == text
