"""Reading a class list, as a spreadsheet saves it."""

import csv
import io
import os
import re
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import attrs

from piratedsl.errors import InputError
from piratedsl.league.store import names
from piratedsl.league.store.entrants import Person
from piratedsl.text import decode, in_words, read_bounded

_MOST_BYTES = 2**22
_MOST_PEOPLE = 5_000
_LINES_ABOVE_THE_HEADER = 50
_SEPARATORS = ",;\t|"
# Without case, accents or punctuation. Of several of one kind in a list, the earliest here wins.
_HEADINGS = {
    "first": "firstname firstnames givenname givennames forename forenames first vorname prenom "
    "voornaam fornamn fornavn",
    "last": "lastname surname familyname last nachname familienname nomdefamille apellido "
    "apellidos cognome sobrenome achternaam efternamn etternavn",
    "full": "fullname studentname student displayname entrant pupil participant learner",
    # Beside a first name it is the last, and beside a last name the first.
    "name": "name names nom nombre nome naam namn navn",
    "id": "studentid studentnumber studentno idnumber sisuserid matrikelnummer matriculationnumber "
    "rollnumber rollno userid username login id",
    "email": "email emailaddress studentemail mail emailadresse courriel correo",
}


@attrs.frozen
class Row:
    line: int
    person: Person
    cells: dict[str, str]  # by heading


def read_class_list(path: str | os.PathLike[str], name_columns: Sequence[str] = ()) -> list[Row]:
    """`name_columns` are the headings of a name's parts, where they are not the usual ones."""
    lines = io.StringIO(_text(path)).readlines()
    rows = list(_rows(str(path), lines, name_columns))
    if not rows:
        raise InputError(f"{path}: it lists nobody")
    if len(rows) > _MOST_PEOPLE:
        raise InputError(f"{path}: a class list may hold {_MOST_PEOPLE:,} people at most")
    return rows


def _text(path: str | os.PathLike[str]) -> str:
    data = read_bounded(path, _MOST_BYTES, "cannot read the class list")
    if len(data) > _MOST_BYTES:
        raise InputError(f"{path}: a class list may hold {_MOST_BYTES // 2**20} MiB at most")
    if "\0" in (text := decode(data)):
        raise InputError(f"{path}: this is not text. In the spreadsheet, save it as CSV UTF-8.")
    return text


@attrs.frozen
class _Header:
    line: int
    separator: str
    headings: list[str]
    name: list[int]  # the columns of its parts
    student_id: int | None = None
    email: int | None = None

    @classmethod
    def on(cls, number: int, line: str, name_columns: Sequence[str]) -> "_Header | None":
        try:
            separator = csv.Sniffer().sniff(line[:2000], _SEPARATORS).delimiter
        except csv.Error:
            separator = "\t"  # one column, whose names may hold commas
        headings = next(_cells([line[:100_000]], separator, strict=False), (0, []))[1]
        columns = {_plain(heading): at for at, heading in reversed(list(enumerate(headings)))}
        found = {
            kind: next(columns[word] for word in words.split() if word in columns)
            for kind, words in _HEADINGS.items()
            if columns.keys() & words.split()
        }
        if name_columns:
            options, places = [[*map(_plain, name_columns)]], columns
        else:
            options, places = _NAME_PARTS, found
        for parts in options:
            if places.keys() >= {*parts}:
                name = [places[part] for part in parts]
                return cls(number, separator, headings, name, found.get("id"), found.get("email"))
        return None

    def person(self, cells: list[str]) -> Person:
        def cell(column: int | None) -> str:
            return cells[column] if column is not None and column < len(cells) else ""

        student_id, email = cell(self.student_id), cell(self.email)
        return Person(
            " ".join(filter(None, map(cell, self.name))),
            student_id if re.search(r"\w", student_id) and _plain(student_id) != "na" else "",
            email if "@" in email else "",
        )


_NAME_PARTS = [
    ["first", "last"],
    ["full"],
    ["first", "name"],
    ["name", "last"],
    ["name"],
    ["first"],
    ["last"],
]


def _rows(path: str, lines: list[str], name_columns: Sequence[str]) -> Iterator[Row]:
    header = _header(path, lines, name_columns)
    try:
        for at, cells in _cells(lines[header.line :], header.separator):
            line, person = header.line + at, header.person(cells)
            if not any(cells) or cells == header.headings:  # which may head each printed page
                continue
            if any(cells[len(header.headings) :]):
                raise InputError(
                    f"{path}:{line}: this row has more cells than the header. "
                    f"A cell that holds {header.separator!r} needs quotes."
                )
            if not _plain(person.name) or _is_total(person):
                shown = next(filter(None, [person.name, *cells]))[:60]
                warnings.warn(f"{path}:{line}: left out, as it names nobody: {shown}", stacklevel=1)
                continue
            _check_name(person.name, f"{path}:{line}")
            yield Row(line, person, _by_heading(header.headings, cells))
    except csv.Error as error:
        raise InputError(f"{path}: its quotes do not pair up ({error})") from None


def _header(path: str, lines: list[str], name_columns: Sequence[str]) -> _Header:
    top = enumerate(lines[:_LINES_ABOVE_THE_HEADER], 1)
    if headers := [found for at, line in top if (found := _Header.on(at, line, name_columns))]:
        # A title such as "Name;Dice 101" is narrower than the header below it.
        return max(headers, key=lambda header: sum(map(bool, header.headings)))
    if not name_columns and not set(f"{_SEPARATORS}@").intersection("".join(lines)):
        if any(line.strip() for line in lines):
            warnings.warn(f"{path} has no header, so each line is taken as a name", stacklevel=1)
        return _Header(0, "\t", ["name"], [0])
    if name_columns:
        raise InputError(f"{path}: no row has the heading {in_words(map(repr, name_columns))}")
    raise InputError(
        f"{path}: no row has the heading 'Name', or 'First name' and 'Last name'. "
        "Add a header, or say which column holds the names: --name-column HEADING"
    )


def _cells(
    lines: list[str], separator: str, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of its last line."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    for row in reader:
        yield reader.line_num, [" ".join(cell.split()) for cell in row]


def _by_heading(headings: list[str], cells: list[str]) -> dict[str, str]:
    named: dict[str, str] = {}
    for heading, cell in zip_longest(headings, cells, fillvalue=""):
        if heading:
            named.setdefault(heading, cell)
    return named


def _is_total(person: Person) -> bool:
    footer = r"(total|count|sum|points possible)\b[\W\d]*(students|pupils|rows)?"
    return not person.email and bool(re.fullmatch(footer, person.name, re.IGNORECASE))


def _check_name(name: str, place: str) -> None:
    try:
        names.fitted(name)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    if "\ufffd" in name:
        raise InputError(f"{place}: the name '{name}' is garbled. Save the list as CSV UTF-8.")


def _plain(heading: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", heading))).casefold()
