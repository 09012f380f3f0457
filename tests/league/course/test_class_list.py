"""From a class list to names and tokens for a mail merge."""

import csv
import io
import warnings

import pytest

from piratedsl import InputError
from piratedsl.league.repository import Repository
from piratedsl.league.store import entrants
from tests.league.helpers import new_league

ROWS = [
    ["Student ID", "Last name", "First name", "E-mail"],
    ["007", "Bonny", "Anne", "anne@example.org"],
    ["008", "Gaspar", "José", "jose@example.org"],
    ["009", "Bonny", "Anne", "bonny@example.org"],
]
NAMES = ["Anne Bonny", "José Gaspar", "Anne Bonny (2)"]


def saved(rows, separator=",", **style):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **style).writerows(rows)
    return text.getvalue()


class Teacher:
    def __init__(self, folder):
        self.league, self.folder, self.file = new_league(folder), folder, folder / "class.csv"

    def invite(self, content, encoding="utf-8", **more):
        """The new tokens, by name."""
        self.file.write_bytes(content.encode(encoding))
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            rows = self.league.invite_from(self.file, **more).records()
        self.told = "\n".join(str(each.message) for each in caught)
        return {row["entrant"]: row["token"] for row in rows}

    def holder(self, token):
        return Repository(self.folder).database.read(entrants.holding, token)


@pytest.fixture
def teacher(tmp_path):
    return Teacher(tmp_path)


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (saved(ROWS), "utf-8-sig"),
        (saved(ROWS, ";"), "cp1252"),
        (saved(ROWS, "\t"), "utf-16"),
        (saved(ROWS, "|", quoting=csv.QUOTE_ALL, lineterminator="\r"), "utf-8"),
        ("sep=;\nDice 101, autumn\nName;Dice 101\n;;;\n" + saved(ROWS, ";"), "utf-8"),
        (saved([ROWS[0], [], ROWS[1], [""] * 4, *ROWS[::2], ROWS[3], ["", "Total: 3"]]), "utf-8"),
        ("Name;Vorname\nBonny;Anne\nGaspar;José\nBonny ; Anne", "utf-8"),
        ("Anne Bonny\n\nJosé Gaspar\nAnne Bonny\n", "utf-8"),
    ],
)
def test_a_list_is_read_however_it_was_saved(teacher, content, encoding):
    assert list(teacher.invite(content, encoding)) == NAMES


def test_a_single_column_may_hold_commas_and_any_heading_can_be_named(teacher):
    assert list(teacher.invite('Name\nBonny, Anne\n"Read, Mary"')) == ["Bonny, Anne", "Read, Mary"]
    invited = teacher.invite("Sukunimi;Etunimi\nKidd;Aino", name_columns=["etunimi", "Sukunimi"])
    assert list(invited) == ["Aino Kidd"]


def test_a_later_list_adds_only_its_newcomers_and_breaks_no_token(teacher):
    tokens = teacher.invite(saved(ROWS))
    later = [
        ROWS[0],
        ["10", "Bonny", "Anne", "third@example.org"],
        ["9.0", "Bonny", "Anne", "moved@example.org"],
        ["8", "Gaspar-Read", "José", "JOSE@example.org"],
        ROWS[1],
        ROWS[1],
    ]
    assert list(teacher.invite(saved(later))) == ["Anne Bonny (3)"]
    assert "3 of the 4" in teacher.told
    assert "class.csv:6: left out, as it repeats line 5" in teacher.told
    assert [teacher.holder(token).name for token in tokens.values()] == NAMES
    assert teacher.holder(tokens["Anne Bonny (2)"]).person.email == "moved@example.org"
    assert teacher.invite(saved(later)) == {}


def test_neither_a_row_number_nor_a_shared_address_makes_two_people_one(teacher):
    teacher.invite("ID,Name,Email\n1,Anne,home@example.org\n2,Mary,mary@example.org")
    later = "ID,Name,Email\n1,Abe,abe@example.org\n2,Anne,home@example.org\n3,Jack,home@example.org"
    assert list(teacher.invite(later)) == ["Abe", "Jack"]


def test_namesakes_that_nothing_tells_apart_are_never_guessed_at(teacher):
    [row] = teacher.league.invite("Anne Bonny").records()
    with pytest.raises(InputError, match="csv:4: several people are called Anne Bonny"):
        teacher.invite(saved(ROWS))
    assert len(teacher.league.entrants().records()) == 1
    assert list(teacher.invite(saved(ROWS[:3]))) == ["José Gaspar"]
    assert list(teacher.invite(saved(ROWS))) == ["Anne Bonny (2)"]
    assert teacher.holder(row["token"]).person.student_id == "007"


def test_a_list_of_bare_namesakes_can_be_read_again_and_gain_addresses(teacher):
    tokens = teacher.invite("Name\nJack\nJack")
    assert teacher.invite("Name\nJack\nJack") == {}
    with pytest.raises(InputError, match="several people"):
        teacher.invite("Name,Email\nJack,a@example.org\nJack,b@example.org")
    assert teacher.invite("Name,Email\nJack (2),a@example.org\nJack,b@example.org") == {}
    assert teacher.holder(tokens["Jack (2)"]).person.email == "a@example.org"


def test_lost_tokens_are_replaced_on_request_but_a_revoked_one_is_not(teacher):
    teacher.invite(saved(ROWS))
    teacher.league.revoke("José Gaspar")
    assert list(teacher.invite(saved(ROWS), new_tokens=True)) == NAMES[::2]


def test_a_long_name_is_shortened_and_known_again(teacher):
    content = f"Name\n{'Maria ' * 9}Read\n{'Maria ' * 9}Kidd"
    assert [len(name) for name in teacher.invite(content)] == [40, 40]
    assert teacher.invite(content) == {}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "lists nobody"),
        ("Anne,anne@example.org", "--name-column"),
        ("Email\nanne@example.org", "--name-column"),
        ("Name,Email\nBonny, Anne,anne@example.org", "csv:2: this row has more cells"),
        ('Name,Email\n"Anne,a@example.org\nMary,m@example.org', "quotes do not pair up"),
        ("Name\nAnne\nMa\x1bry", "csv:3: the name holds a character"),
        ("PK\3\4\0\0", "save it as CSV"),
        ("Name\n" + "Anne\n" * 5001, "5,000 people at most"),
    ],
    ids=range(8),
)
def test_a_bad_list_is_refused_and_invites_nobody(teacher, content, said):
    with pytest.raises(InputError, match=said):
        teacher.invite(content)
    assert teacher.league.entrants().records() == []


def test_the_file_for_a_mail_merge_is_private_safe_and_never_overwritten(teacher, sim, tmp_path):
    teacher.file.write_text(saved([*ROWS, ["1", "=1+1", "", "@x"]]), encoding="utf-8")
    flags = "league", "invite", ".", "--from", "class.csv", "--out", "tokens.csv"
    assert "this entrant is Anne Bonny (2)" in sim(*flags).stderr
    assert "tokens.csv exists" in sim(*flags, code=2).stderr
    out = tmp_path / "tokens.csv"
    assert out.read_bytes().startswith(b"\xef\xbb\xbfentrant,token,Student ID,")
    assert out.stat().st_mode & 0o077 == 0
    *_, anne, formula = csv.DictReader(io.StringIO(out.read_text("utf-8-sig")))
    assert teacher.holder(anne["token"]).person.email == anne["E-mail"] == "bonny@example.org"
    assert (formula["entrant"], formula["E-mail"]) == ("'=1+1", "'@x")
