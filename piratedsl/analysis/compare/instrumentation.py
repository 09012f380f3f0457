"""A game changed so that its own state counts what happens in it.

Blocks and the words of the state keep their numbers, so a bot cannot tell the difference.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial, reduce

from attrs import evolve

from piratedsl.ir import code
from piratedsl.ir.code import NUMBER, BasicBlock, Const, Expr, Let, Local, Note, Read, Set, Variable
from piratedsl.ir.game import STEPS, Game
from piratedsl.language.checker.values import ONE, ZERO, op


def _meter(copies: int = 1) -> Variable:
    return Variable("meter", NUMBER, copies=copies)


def _add(meter: Variable, amount: Expr = ONE) -> Set:
    return Set(Read(meter), op("add", Read(meter), amount))


class Meters:
    """`each_turn` and `at_end` name probes. The former are logged for up to `room` turns."""

    def __init__(
        self, game: Game, each_turn: Sequence[str], at_end: Sequence[str], room: int, leads: bool
    ) -> None:
        self._plain, self.room, self.follows_leads = game, room, leads and not game.solo
        self.turns, self.rolls, self.decisions, self.lead_changes = (_meter() for _ in range(4))
        self.last_behind = _meter(game.seats)  # the last round that each seat ended behind
        self._leader = _meter()  # the last seat to lead alone, plus 1
        self._behind = _meter()  # a bit for each seat that is behind now
        self._armed = {name: _meter() for name in game.rule_names}  # begun, and has not yet acted
        self.rules = {name: _meter() for name in game.rule_names}
        self.actions = {kind.name: _meter() for kind in game.actions.values()}
        self.logs = {name: _meter(room + 1) for name in each_turn}
        self.finals = {name: _meter(game.seats) for name in at_end}
        meters = [self.turns, self.rolls, self.decisions, self.lead_changes]
        meters += [self.last_behind, self._leader, self._behind]
        for group in (self._armed, self.rules, self.actions, self.logs, self.finals):
            meters += group.values()
        slots, word = dict(game.slots), game.state_words + STEPS
        for meter in meters:
            slots[meter], word = word, word + meter.size
        program = tuple(
            BasicBlock(tuple(self._steps(n)), b.exit) for n, b in enumerate(game.program)
        )
        self.game = evolve(game, program=program, slots=slots, state_words=word - STEPS)

    def words(self, variable: Variable) -> slice:
        return slice(first := self.game.slots[variable], first + variable.size)

    def _steps(self, number: int) -> Iterator[code.Step]:
        game, block = self._plain, self._plain.program[number]
        if number in game.actions:
            yield _add(self.actions[game.actions[number].name])
        for step in block.steps:
            yield from self._noted(step) if isinstance(step, Note) else [step]
        if isinstance(block.exit, code.Jump):  # the only way into a block where play stops
            yield from self._before(game.program[block.exit.target].exit)

    def _noted(self, note: Note) -> Iterator[Set]:
        if note.kind == "rule":
            yield Set(Read(self._armed[note.rule]), ONE)
        elif note.kind == "effect" and note.rule:
            yield _add(self.rules[note.rule], Read(self._armed[note.rule]))
            yield Set(Read(self._armed[note.rule]), ZERO)
        elif note.kind == "turn end":
            for name, log in self.logs.items():
                entry = Read(log, op("min", Read(self.turns), self.room))
                yield Set(entry, self._probe(name, Read(self._plain.turn_seat)))
            yield _add(self.turns)
        elif note.kind == "round end" and self.follows_leads:
            yield from self._standings()

    def _before(self, stop: code.Exit) -> Iterator[Set]:
        match stop:
            case code.Roll():
                yield _add(self.rolls, op("less", 0, stop.count))
            case code.Decide():
                yield _add(self.decisions, op("less", 1, _sum(map(_counted, stop.offers))))
            case code.Finish():
                for name, final in self.finals.items():
                    for seat in map(Const, range(self._plain.seats)):
                        yield Set(Read(final, seat), self._probe(name, seat))

    def _probe(self, name: str, seat: Expr) -> Expr:
        if (probe := self._plain.probes.get(name)) is None:
            constant = self._plain.constants[name]
            assert isinstance(constant, int)
            return Const(int(constant))
        return Let(probe.subject, seat, probe.expr)

    def _standings(self) -> Iterator[Set]:
        """Ranks the seats as if the game ended now."""
        game, ahead = self._plain, list[Expr]()
        finish = next(b.exit for b in game.program if isinstance(b.exit, code.Finish))
        names = [[Local() for _ in row] for row in finish.scores]
        beaten = (_sum(_beats(game.lowest_first, rival, own) for rival in names) for own in names)
        mask = _sum(code.If(count, Const(1 << seat), ZERO) for seat, count in enumerate(beaten))
        for row, scores in zip(names, finish.scores, strict=True):
            for local, score in zip(row, scores, strict=True):
                mask = Let(local, score, mask)
        yield Set(behind := Read(self._behind), mask)
        for seat in range(game.seats):
            last = Read(self.last_behind, Const(seat))
            is_behind = op("remainder", op("divide", behind, 1 << seat), 2)
            yield Set(last, code.If(is_behind, Read(game.round), last))
            alone = op("equal", behind, (1 << game.seats) - 1 - (1 << seat))
            ahead.append(op("multiply", alone, seat + 1))
        new, old = _sum(ahead), Read(self._leader)
        yield _add(
            self.lead_changes, op("min", op("min", new, old), op("not", op("equal", new, old)))
        )
        yield Set(old, code.If(new, new, old))


def _sum(parts: Iterable[Expr]) -> Expr:
    return reduce(partial(op, "add"), parts)


def _beats(lowest_first: Sequence[bool], one: Sequence[Expr], other: Sequence[Expr]) -> Expr:
    if not one:
        return ZERO
    low, high = (one[0], other[0]) if lowest_first[0] else (other[0], one[0])
    tie_break = _beats(lowest_first[1:], one[1:], other[1:])
    return code.If(op("equal", low, high), tie_break, op("less", low, high))


def _counted(offer: Expr) -> Expr:
    """How many moves an offer would emit."""
    match offer:
        case code.Emit():
            return ONE
        case code.If(condition, then, otherwise):
            return code.If(condition, _counted(then), _counted(otherwise))
        case code.Let(local, value, body):
            return Let(local, value, _counted(body))
        case code.Check(condition, site, value):
            return code.Check(condition, site, _counted(value))
        case code.Fold():
            return evolve(offer, step=op("add", offer.total, _counted(offer.step)))
    return ZERO
