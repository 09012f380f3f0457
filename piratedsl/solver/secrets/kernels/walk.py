"""Builds the graph: a tree from the start of each round, and the open positions that follow."""

from piratedsl.codegen.builder import Function, Memory, Module, Operand, Word
from piratedsl.codegen.typed_values import (
    Narrow,
    Real,
    RealCell,
    Reals,
    copy_words,
    forever,
    give_if,
    pick,
    real,
)
from piratedsl.engine.compiler.program import COUNT, ROWS, output_words
from piratedsl.engine.state import Stop
from piratedsl.ir import code, dice
from piratedsl.ir.game import STEPS, WORK
from piratedsl.solver.secrets.kernels.keys import history_words, slot
from piratedsl.solver.secrets.kernels.structs import (
    START,
    Call,
    Data,
    Infoset,
    Part,
    Role,
    Status,
    numbers,
    reals,
)
from piratedsl.solver.secrets.outline import Outline

# A frame is one node on the path being walked. Its state follows these, and then its moves.
CHANCE, SEQUENCES, STATE = 0, 1, 3


def frame_words(outline: Outline) -> int:
    return STATE + outline.game.state_words + output_words(outline.game)


def write_walk(module: Module, outline: Outline) -> None:
    for write in (_Walk.expand, _Walk.descend, _Walk.leaf, _Walk.decide, _Walk.roll):
        write(_Walk(module, outline, write.__name__))


class _Walk:
    """Each function takes the data and a frame, and gives a `Status`."""

    def __init__(self, module: Module, outline: Outline, name: str) -> None:
        self.outline, self.game = outline, outline.game
        self.function, (self.data, self.frame), self.words = module.function(
            name, 2, int(name == "leaf")
        )
        self.state = self.frame.at(STATE)
        self.moves = self.state.at(self.game.state_words)
        self.child = self.frame.at(frame_words(outline))
        self.length = self.game.slots[outline.secrets.history.length]

    def expand(self) -> None:
        """Gives their edges to all the positions that are waiting, and to those that they find."""
        function, data, state, words = self.function, self.data, self.state, self.outline.words
        with forever(function):
            give_if(data[Data.WAITING].equals(0), Status.DONE)
            self._spend(1)
            data[Data.WAITING] -= 1
            entry = data[Data.STACK].memory().at(data[Data.WAITING] * (words + 1))
            position = entry[0]
            state.copy_from(entry.at(1), words)
            state[self.length] = 0
            Reals(self.frame)[CHANCE] = 1.0
            numbers(data, Data.SPANS)[position * 2] = data[Data.FIRST_OWN_EDGE] = data[Data.EDGES]
            data[Data.IN_TAIL] = in_tail = numbers(data, Data.ROLES)[position] < Role.PART
            with function.when(in_tail):
                self._checked(self._branch(self._advance()))
            with function.when(in_tail.equals(0)):
                self._start_part(position)
                self._checked(function.call("descend", data, self.frame))
            numbers(data, Data.SPANS)[position * 2 + 1] = data[Data.EDGES]

    def _start_part(self, position: Word) -> None:
        data, number = self.data, self._take(Data.PARTS)
        numbers(data, Data.ROLES)[position] = number + Role.PART
        row = Narrow(data[Data.PART_ROWS].memory().at(number * len(Part), "i32"))
        row[Part.EDGE], row[Part.LEAF] = data[Data.EDGES], data[Data.LEAVES]
        row[Part.INFOSET] = data[Data.FIRST_OWN_INFOSET] = data[Data.INFOSETS]
        row[Part.SEQUENCE] = empty = self._take(Data.SEQUENCES)
        self.frame[SEQUENCES] = self.frame[SEQUENCES + 1] = empty
        self.state[0] = position.equals(START).pick(0, self.outline.onward)

    def descend(self) -> None:
        """Plays on from a move that has just been made."""
        function, data, state, outline = self.function, self.data, self.state, self.outline
        room = outline.secrets.history.room
        self._spend(1)
        with forever(function) as again:
            stop = self._advance()
            with function.when(state[0].equals(outline.round_start)):
                hidden = function.constant(0)
                for word in outline.lasting_flags:
                    hidden |= state[word]
                with function.when(hidden.equals(0)):
                    self._arrive(function.call("round_key", state), Role.PART, 0)
                give_if(state[self.length] > room // 2, Status.HISTORY_FULL)
                state[0] = outline.onward
                function.jump(again)
            with function.when(stop.equals(Stop.OVER)):
                function.give(function.call("leaf", data, self.frame, self.moves[ROWS]))
            with function.when(function.call("is_open", state)):
                shown, seal = (function.call(key, state) for key in ("shown_key", "engine_key"))
                decides = stop.equals(Stop.DECISION)
                role = decides.pick(state[self.game.slots[self.game.actor]], Role.ROLL)
                self._arrive(decides.pick(shown, shown + seal), role, seal >> 33)
            give_if(state[self.length] >= room, Status.HISTORY_FULL)
            function.give(self._branch(stop))

    def _arrive(self, key: Word, role: Operand, seal: Operand) -> None:
        """Ends the path at a position, which waits its turn if it is new."""
        function, data, words = self.function, self.data, self.outline.words
        pair = slot(function, data, key)
        with function.when(pair[1].equals(0)):
            pair[1] = (new := self._take(Data.POSITIONS)) + 2
            numbers(data, Data.ROLES)[new], numbers(data, Data.SEALS)[new] = role, seal
            numbers(data, Data.MARKS)[new] = -1
            entry = data[Data.STACK].memory().at(self._take(Data.WAITING) * (words + 1))
            entry[0] = new
            entry.at(1).copy_from(self.state, words)
        position = pair[1] - 2
        give_if(numbers(data, Data.SEALS)[position].differs(seal), Status.AMBIGUOUS)
        function.give(function.call("leaf", data, self.frame, position))

    def leaf(self) -> None:
        """Adds an edge. Of a roll in a tail, the ways that lead to one position share theirs."""
        function, data, (target,) = self.function, self.data, self.words
        chances, chance = reals(data, Data.CHANCES), Reals(self.frame)[CHANCE]
        marks = numbers(data, Data.MARKS)
        is_rolled, earlier = data[Data.IN_TAIL] & (chance < 1.0), marks[target]
        with function.when(is_rolled & (earlier >= data[Data.FIRST_OWN_EDGE])):
            chances[earlier] += chance
            function.give(Status.DONE)
        marks[target] = edge = self._take(Data.EDGES)
        numbers(data, Data.TARGETS)[edge], chances[edge] = target, chance
        with function.when(data[Data.IN_TAIL].equals(0)):
            leaf = self._take(Data.LEAVES)
            for seat in (0, 1):
                numbers(data, Data.LEAF_SEQUENCES)[leaf * 2 + seat] = self.frame[SEQUENCES + seat]
        function.give(Status.DONE)

    def decide(self) -> None:
        """A bot's seat goes only the ways that the bot may go. In a tail, that is like a roll."""
        function, data, game = self.function, self.data, self.game
        seat, count, first = self.state[game.slots[game.actor]], self.moves[COUNT], function.cell(0)
        is_bot = (data[Data.BOTS] >> seat) & 1
        with function.when(data[Data.IN_TAIL].equals(0)):
            first.value = self._first_sequence(seat, count, is_bot)
        with function.when(data[Data.IN_TAIL] & is_bot, rarely=True):
            self._call(Call.ASK_BOT, self.state.address())
        with function.counting(0, count) as index:
            sequence, answer = first.value + index, RealCell(function, 1.0)
            with function.when(is_bot):
                answers = data[Data.IN_TAIL].pick(data[Data.ANSWER], data[Data.STRATEGY])
                answer.value = Reals(answers.memory())[sequence]
            with function.when(answer.value > 0.0):
                chance = pick(data[Data.IN_TAIL], answer.value, Reals(self.frame)[CHANCE])
                child = self._new_child(chance)
                child.copy_from(self.moves.at(index * game.move_words + ROWS), game.move_words)
                self.child[seat + SEQUENCES] = sequence
                self._checked(function.call("descend", data, self.child))
        function.give(Status.DONE)

    def _first_sequence(self, seat: Word, count: Word, is_bot: Word) -> Word:
        """Of the information set, which is added if it is new."""
        function, data, seen = self.function, self.data, self.child.at(STATE)
        self._spend(count)
        function.call("mask", self.state, seen, function.constant(1) << seat)
        pair = slot(function, data, function.call("infoset_key", seen))
        parent, is_new = self.frame[seat + SEQUENCES], pair[1].equals(0)
        with function.when(is_new):
            pair[1] = self._take(Data.INFOSETS) ^ -1
        number = pair[1] ^ -1
        row = Narrow(data[Data.INFOSET_ROWS].memory().at(number * len(Infoset), "i32"))
        with function.when(is_new):
            row[Infoset.SEAT], row[Infoset.PARENT] = seat, parent
            row[Infoset.FIRST] = data[Data.SEQUENCES]
            data[Data.SEQUENCES] += count
            row[Infoset.END] = data[Data.SEQUENCES]
            reals(data, Data.STRATEGY)[row[Infoset.FIRST]] = 1.0
            with function.when(is_bot, rarely=True):
                self._call(Call.ASK_BOT, self.state.address())
                strategy = data[Data.STRATEGY].memory().at(row[Infoset.FIRST])
                copy_words(strategy, data[Data.ANSWER].memory(), count)
        is_same = row[Infoset.PARENT].equals(parent) & (number >= data[Data.FIRST_OWN_INFOSET])
        is_same &= (row[Infoset.END] - row[Infoset.FIRST]).equals(count)
        give_if(is_same.equals(0), Status.FORGETS)
        return row[Infoset.FIRST]

    def roll(self) -> None:
        """Runs through the bags that the dice can fall as, from all 1s to all of the top face."""
        function, game, count = self.function, self.game, self.moves[COUNT]
        rolls = [b.exit if isinstance(b.exit, code.Roll) else None for b in game.program]
        sides = function.table("sides", [r.sides if r else 0 for r in rolls])[self.state[0]]
        target = function.table("landings", [r.target if r else 0 for r in rolls])[self.state[0]]
        with function.when(sides.equals(dice.PICK)):
            self._pick(target, count)
        bag = function.array(game.dice_words)
        for word in range(game.dice_words):
            bag[word] = 0
        counts = Narrow(bag, "i8")
        counts[0], chance = count, RealCell(function, Reals(self.frame)[CHANCE])
        with function.counting(0, count):
            chance.value /= real(sides)
        with forever(function):
            child = self._new_child(chance.value)
            child[0] = target
            child.at(1).copy_from(bag, game.dice_words)
            self._checked(function.call("descend", self.data, self.child))
            give_if(counts[sides - 1].equals(count), Status.DONE)
            _next_bag(function, counts, chance)

    def _pick(self, target: Word, count: Word) -> None:
        """One die out of a pool."""
        function = self.function
        with function.counting(1, count + 1) as number:
            child = self._new_child(Reals(self.frame)[CHANCE] / real(count))
            child[0], child[1] = target, number
            self._checked(function.call("descend", self.data, self.child))
        function.give(Status.DONE)

    def _new_child(self, chance: Real) -> Memory:
        """Its state, with as much of the history as is in use. A tail has no use for any."""
        function, child = self.function, self.child.at(STATE)
        Reals(self.child)[CHANCE] = chance
        self.child.at(SEQUENCES).copy_from(self.frame.at(SEQUENCES), 2)
        entries = self.game.slots[self.outline.secrets.history.entries]
        child.copy_from(self.state, entries)
        with function.counting(entries, history_words(self.outline, self.state) + entries) as word:
            child[word] = self.state[word]
        return child

    def _advance(self) -> Word:
        tail = self.state.at(self.game.state_words)
        tail[STEPS] = tail[WORK] = 0
        stop = self.function.call("advance", self.state, self.moves, 0)
        give_if(stop < 0, stop)
        return stop

    def _branch(self, stop: Word) -> Word:
        function, status = self.function, self.function.cell()
        for name, kind in (("decide", Stop.DECISION), ("roll", Stop.ROLL)):
            with function.when(stop.equals(kind)):
                status.value = function.call(name, self.data, self.frame)
        return status.value

    def _checked(self, status: Word) -> None:
        give_if(status.differs(Status.DONE), status)

    def _take(self, counter: Data) -> Word:
        self.data[counter] = (number := self.data[counter]) + 1
        return number

    def _spend(self, entries: Operand) -> None:
        """Python may move every array here."""
        self.data[Data.CREDIT] -= entries
        with self.function.when(self.data[Data.CREDIT] < 0, rarely=True):
            self._call(Call.MAKE_ROOM, 0)

    def _call(self, call: Call, argument: Operand) -> None:
        answer = self.function.call(self.data[Data.CALLBACK], call, argument)
        give_if(answer.differs(1), Status.CALLED_OFF)


def _next_bag(function: Function, counts: Narrow, chance: RealCell) -> None:
    """One die of the lowest face goes up by one, and the others of that face go back to 1."""
    face = function.cell(-1)
    function.start(search := function.label())
    face.value += 1
    function.jump_if(counts[face.value].equals(0), search)
    alike, above = counts[face.value], counts[face.value + 1] + 1
    counts[face.value] = 0
    counts[face.value + 1], counts[0] = above, alike - 1
    chance.value = chance.value * real(alike) / real(above)
