import pytest

from piratedsl import InputError
from piratedsl.league.store.names import checked, folded

FLAG = "\U0001f3f4\u200d\u2620\ufe0f"
SCOTLAND = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
PERSIAN = "علی\u200cرضا"  # noqa: RUF001


@pytest.mark.parametrize("name", [PERSIAN, FLAG, FLAG * 40, SCOTLAND, "ශ්\u200dරී", "\U0001fae8"])
def test_names_are_kept_as_they_are_spelt(name):
    assert checked(name) == name


@pytest.mark.parametrize("twin", ["Pol\u200dly", "\u200fpolly\u200e", "Polly \u200c", "Pol\xadly"])
def test_invisible_characters_make_no_new_name(twin):
    assert folded(twin) == folded("Polly")


def test_a_name_that_is_already_stored_keeps_its_key():
    assert folded("Jolly \u2620\ufe0f") == "jolly \u2620\ufe0f"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        (FLAG * 41, "this one has 41"),
        ("\u200d", "this one has 0"),
        ("x" + "\u0301" * 1000, "far longer"),
        ("Łucja\u202e", "(U+202E right-to-left override) after 'Łucja'"),
        ("\x1b[2J", "(U+001B) at its start"),
        ("a\udcff", "(U+DCFF) after 'a'"),
    ],
)
def test_a_refusal_is_readable(name, cause):
    with pytest.raises(InputError) as refusal:
        checked(name)
    assert str(refusal.value).endswith(cause)
