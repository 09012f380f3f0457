"""Who won a game, and why."""

from collections.abc import Collection, Sequence

from piratedsl.ir.game import Game
from piratedsl.ir.presentation import Presentation
from piratedsl.records.record import Outcome
from piratedsl.records.values import joined


def verdict(
    game: Game,
    presentation: Presentation,
    names: Sequence[str],
    outcome: Outcome,
    scores: Sequence[Sequence[int]],
    faulted: Collection[int],
) -> str:
    """Each tie-break is given, for the players who were still level when it came to it."""
    if game.solo:
        return f"Game over. {game.result_name}: {outcome.results[0]}" + " (faulted)" * len(faulted)
    winners = outcome.winners
    verb = "share the win" if len(winners) > 1 else "wins"
    said = [f"{joined([names[seat] for seat in winners]) or 'Nobody'} {verb}."]
    level = sorted(range(game.seats), key=lambda seat: (seat in faulted, outcome.places[seat]))
    for at, criterion in enumerate(presentation.criteria or [game.result_name]):
        entry = presentation.entries.get(criterion)
        best = "lowest" if game.lowest_first[at] else "highest"
        lead = f"Tie-break, {best}" if at else best.capitalize()
        results = (f"{names[s]} {scores[s][at]}{' (faulted)' * (s in faulted)}" for s in level)
        said.append(f"{lead} {entry.label if entry else criterion}: {', '.join(results)}.")
        top = scores[level[0]][at]
        level = [seat for seat in level if seat not in faulted and scores[seat][at] == top]
        if len(level) < 2:
            break
    return " ".join(said)
