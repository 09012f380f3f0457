"""A league's versions as flat rows, for marking or for a spreadsheet."""

from datetime import UTC, datetime
from typing import Any

from piratedsl.league.repository import Repository
from piratedsl.league.store import results, versions


def every_version(repository: Repository, sources: bool) -> list[dict[str, Any]]:
    now = repository.snapshot()
    key = "mean" if now.standings.scale.solo else "elo"
    rows = []
    with repository.database.reading() as db:
        for version in versions.everything(db):
            last = now.latest_rating(version, results.past_ratings(db, version.bot_id))
            submitted = datetime.fromtimestamp(version.submitted, UTC)
            row = {
                "bot": version.bot,
                "version": version.number,
                "entrant": version.entrant,
                "house": version.house,
                "submitted": submitted.isoformat(timespec="seconds"),
                "state": version.state.value,
                key: last and last.rating,
                f"{key}_low": last and last.low,
                f"{key}_high": last and last.high,
                "games": last.games if last else 0,
                "problem": version.problem,
            }
            rows.append(row | {"source": versions.entry(db, version).source} if sources else row)
    return rows
