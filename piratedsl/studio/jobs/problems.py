"""Errors and warnings, each with the characters that the editor should underline."""

from collections.abc import Iterable
from typing import Any

from piratedsl.authoring.check.findings import Finding, check
from piratedsl.studio.jobs.draft import Draft


def playtest(draft: Draft) -> dict[str, Any]:
    """What `check` finds in random games and in the file's examples."""
    loaded = draft.load()
    [found] = check(rules=loaded.rules, players=loaded.players).files
    return {"problems": listed(found.findings), "tried": found.tried}


def listed(findings: Iterable[Finding]) -> list[dict[str, Any]]:
    return [
        {**finding.to_json(), "length": finding.excerpt.rpartition("\n")[2].count("^")}
        for finding in findings
    ]
