"""Rewrites a game with secrets so that it keeps its history in its state. See `secrets.History`."""

from collections.abc import Iterator, Mapping

from piratedsl.ir import code
from piratedsl.ir.build import ZERO, choose, op
from piratedsl.ir.code import NUMBER, Const, Expr, Read, Set, Site, Step, Variable
from piratedsl.ir.game import STEPS, Game
from piratedsl.ir.rewrite import GameEditor
from piratedsl.ir.secrets import (
    CHOICES_SEALED,
    CHOICES_SHOWN,
    Entry,
    History,
    Secrets,
    all_but,
    owner,
)


class HistoryWriter:
    def __init__(self, game: Game, room: int, *sites: Site) -> None:
        self._game, self.editor = game, GameEditor(game)
        new, width = self.editor.variable, Entry.MOVE + game.move_words
        self._sealed_at, self._cursor = new("choices sealed at"), new("history cursor")
        self.history = History(
            room,
            width,
            new("history length"),
            new("history of the round"),
            new("checkpoint", game.state_words + STEPS),
            new("history", (room + 1) * width),  # events past the room all go to the spare one
            *sites,
        )
        self._words = Variable("words", NUMBER, copies=game.state_words + STEPS)
        self.editor.alias(self._words, 0)

    def write(self, secrets: Secrets, reveals: Mapping[int, Variable]) -> None:
        """`reveals` has the `id` of each step that reveals a value, and that value's variable."""
        game, editor, secret_moves = self._game, self.editor, secrets.secret_moves
        self._hidden_from = secrets.hidden_from
        editor.replace_steps(lambda step: (step, *self._after(step, reveals)))
        editor.surround(game.landmarks.round_start, self._at_round_start())
        actor = Read(game.actor)
        for number, block in enumerate(game.program):
            if isinstance(block.exit, code.Roll):
                editor.surround(block.exit.target, self._roll(number, block.exit, secrets))
            for target in block.exit.targets if isinstance(block.exit, code.Decide) else ():
                hidden = all_but(actor, game.seats) if target in secret_moves else ZERO
                words = sum(game.width(each.type) for each in game.actions[target].arguments)
                move = (Const(target), *self._move_values(words))
                editor.surround(target, self._add(hidden, number, actor, *move))

    def _move_values(self, words: int) -> list[Expr]:
        return [Read(self._words, Const(1 + word)) for word in range(words)]

    def _roll(self, number: int, roll: code.Roll, secrets: Secrets) -> Iterator[Step]:
        game, into = self._game, secrets.landing(roll)
        fell = self._move_values(game.dice_words)
        if roll.one_by_one:
            fell = [op("nth", roll.one_by_one.pool, Read(roll.outcome))]
        seat = owner(into.variable, into.index, game.turn_seat)
        return self._add(secrets.roll_hidden_from(roll), number, seat, Const(roll.target), *fell)

    def _after(self, step: Step, reveals: Mapping[int, Variable]) -> Iterator[Step]:
        history = self.history
        if isinstance(step, Set) and (secret := reveals.get(id(step))):
            index, width = step.target.index, self._game.width(secret.type)
            first = op("add", op("multiply", index, width), self._game.slots[secret])
            value = (Read(self._words, op("add", first, word)) for word in range(width))
            source = ~list(self._hidden_from).index(secret)
            seat = owner(secret, index, self._game.turn_seat)
            which = op(
                "add", op("multiply", seat, secret.length), op("remainder", index, secret.length)
            )
            yield from self._add(step.target, source, which, ZERO, *value)
        elif step == code.Note(CHOICES_SEALED):
            yield Set(Read(self._sealed_at), Read(history.length))
        elif step == code.Note(CHOICES_SHOWN):
            for later in range(self._game.seats):  # those not yet written may be cleared too
                at = self._place(op("add", Read(self._sealed_at), later))
                yield Set(Read(history.entries, at), ZERO)

    def _place(self, event: Expr) -> Expr:
        return op("multiply", op("min", event, self.history.room), self.history.width)

    def _add(self, hidden: Expr, source: int, seat: Expr, *move: Expr) -> Iterator[Step]:
        history, cursor = self.history, Read(self._cursor)
        yield Set(cursor, self._place(Read(history.length)))
        padding = [ZERO] * (self._game.move_words - len(move))
        for offset, word in enumerate((hidden, Const(source), seat, *move, *padding)):
            yield Set(Read(history.entries, op("add", cursor, offset)), word)
        yield Set(Read(history.length), op("add", Read(history.length), 1))

    def _at_round_start(self) -> Iterator[Step]:
        game, history = self._game, self.history
        length, restarts = Read(history.length), Read(self._cursor)
        lasting = (f for v, f in self._hidden_from.items() if v.scope in ("game", "player"))
        yield Set(restarts, ZERO)
        for flags in lasting:
            for index in range(flags.size):
                yield Set(restarts, op("max", restarts, Read(flags, Const(index))))
        yield Set(
            restarts, op("max", op("equal", restarts, 0), op("less", history.room // 2, length))
        )
        for word in (0, *range(game.move_words, history.checkpoint.size)):
            kept = Read(history.checkpoint, Const(word))
            now = Read(self._words, Const(word)) if word else Const(game.landmarks.round_start)
            yield Set(kept, choose(restarts, now, kept))
        yield Set(length, choose(restarts, ZERO, length))
        yield Set(Read(history.round_start), length)
