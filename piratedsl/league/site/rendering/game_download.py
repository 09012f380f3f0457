"""An entrant's games against one rival, as a record for `pirate-sim replay`."""

from sqlite3 import Connection

from piratedsl.league.errors import NotFoundError
from piratedsl.league.matches.recording import retraced
from piratedsl.league.repository import Repository
from piratedsl.league.store import results, samples, versions
from piratedsl.league.store.versions import Version
from piratedsl.records.reading import parse_record
from piratedsl.records.record import Record
from piratedsl.records.writing import record_text

_MOST_REPLAYS = 10
_MOST_SAMPLES = 40


def games_against(repository: Repository, db: Connection, version: Version, rival_id: int) -> str:
    """One record of the version's stored games against a bot, with its own faults first."""
    kept = results.records_between(db, version.id, rival_id, _MOST_REPLAYS)
    games = [game for record in kept for game in parse_record(record).games]
    players = repository.settings.players
    tables = repository.rules.tables(players)
    for sample in samples.between(db, version.id, rival_id)[:_MOST_SAMPLES]:
        names = [versions.find(db, each).bot for each in sample.versions]
        games.append(retraced(tables[sample.table], players, sample, names))
    if not games:
        raise NotFoundError(f"version {version.number} of {version.bot} has not met that bot")
    return record_text(Record(repository.rules, games))
