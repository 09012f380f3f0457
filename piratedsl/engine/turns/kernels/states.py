"""Native code that copies, masks, hashes and finds states, eight words at a time."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from piratedsl.codegen.builder import Function, Memory, Module, Operand, Word
from piratedsl.codegen.typed_values import Narrow, forever, give_if
from piratedsl.codegen.vectors import Lanes, Vector, VectorCell
from piratedsl.engine.compiler.dice_code import folded_product
from piratedsl.engine.dice_streams import GOLDEN, mix
from piratedsl.engine.turns.kernels.structs import ABSENT, GraphData, Node
from piratedsl.engine.turns.split import Part
from piratedsl.ir.game import Game

_CHUNK = Lanes("i64", 8)
Chunks = Callable[[Memory], Vector]


def padded_words(game: Game) -> int:
    return -(-game.state_words // _CHUNK.width) * _CHUNK.width


def node_at(graph: Memory, number: Word) -> Memory:
    return graph[GraphData.NODES].memory().at(number * len(Node))


class States:
    """The writer for one game's states."""

    def __init__(self, game: Game) -> None:
        self.game, self.words = game, padded_words(game)

    def of_node(self, graph: Memory, number: Word) -> Memory:
        return graph[GraphData.STATES].memory().at(number * self.words)

    def seat(self, state: Memory) -> Word:
        return state[self.game.slots[self.game.turn_seat]]

    def by_block(self, name: str, state: Memory, values: Mapping[int, int], blocks: int) -> Word:
        """A fact about the block that a state is at, or 0."""
        return state.function.table(name, [values.get(n, 0) for n in range(blocks)])[state[0]]

    def masks(self, function: Function, name: str, masks: list[int], which: Word) -> Memory:
        """One of some sets of words, with all bits on in each word of the set."""
        words = [-(mask >> word & 1) for mask in masks for word in range(self.words)]
        return function.table(name, words).at(which * self.words)

    def live(self, name: str, part: Part, state: Memory) -> Memory:
        """The mask of the words that matter at the stop that a state is at."""
        seats, blocks = self.game.seats, range(len(part.game.program))
        listed = [mask for block in blocks for mask in part.live.get(block, [0] * seats)]
        distinct = list(dict.fromkeys(listed))
        places = state.function.table(f"{name}_mask_of", list(map(distinct.index, listed)))
        which = places[state[0] * seats + self.seat(state)]
        return self.masks(state.function, f"{name}_masks", distinct, which)

    def set(self, target: Memory, value: Callable[[Chunks], Vector]) -> None:
        with self._each_chunk(target.function) as first:
            value(lambda memory: _CHUNK.load(memory, first)).store(target, first)

    def copy(self, target: Memory, source: Memory) -> None:
        target.copy_from(source, self.words)

    def differ(self, one: Memory, other: Memory, mask: Memory | None = None) -> Word:
        bits = VectorCell(_CHUNK.constant(one.function, 0))
        with self._each_chunk(one.function) as first:
            changed = _CHUNK.load(one, first) ^ _CHUNK.load(other, first)
            bits.value |= changed & _CHUNK.load(mask, first) if mask else changed
        return bits.value.any_bits()

    def mask_and_hash(self, target: Memory, source: Memory, mask: Memory) -> Word:
        function = target.function
        factors = function.table("hash_factors", [mix(n + 1) for n in range(self.words)])
        total = VectorCell(_CHUNK.constant(function, 0))
        with self._each_chunk(function) as first:
            kept = _CHUNK.load(source, first) & _CHUNK.load(mask, first)
            kept.store(target, first)
            total.value += kept.half_products(_CHUNK.load(factors, first))
        return folded_product(total.value.total(), GOLDEN)

    @contextmanager
    def _each_chunk(self, function: Function) -> Iterator[Operand]:
        with function.counting(0, self.words // _CHUNK.width) as chunk:
            yield chunk * _CHUNK.width


def write_find(module: Module, states: States) -> None:
    """find(graph, masked state, its hash, whether the hash will do) -> its node, or ABSENT."""
    function, (graph, state), (hashed, trusts) = module.function("find", 2, 2, inline=True)
    index, cursor = Narrow(graph[GraphData.INDEX].memory()), function.cell(hashed)
    with forever(function) as again:
        number = index[cursor.value & graph[GraphData.INDEX_MASK]] - 1
        cursor.value += 1
        with function.when(number < 0):
            function.give(ABSENT)
        function.jump_if(node_at(graph, number)[Node.HASH].differs(hashed), again)
        give_if(trusts, number)
        function.jump_if(states.differ(states.of_node(graph, number), state), again, rarely=True)
        function.give(number)


def write_index(module: Module) -> None:
    """index_node(graph, node) enters the newest node, and reindex(graph, size) all of them."""
    function, (graph,), (number,) = module.function("index_node", 1, 1, inline=True)
    with function.when(number * 2 > graph[GraphData.INDEX_MASK], rarely=True):
        function.give(function.call("reindex", graph, (graph[GraphData.INDEX_MASK] + 1) * 2))
    _enter(graph, number)
    function.give(0)

    function, (graph,), (size,) = module.function("reindex", 1, 1)
    graph[GraphData.INDEX_MASK] = size - 1
    index = graph[GraphData.INDEX].memory()
    with function.counting(0, size >> 1) as pair:
        index[pair] = 0
    with function.counting(0, graph[GraphData.NODE_COUNT]) as number:
        _enter(graph, number)
    function.give(0)


def _enter(graph: Memory, number: Word) -> None:
    function, index = graph.function, Narrow(graph[GraphData.INDEX].memory())
    place = function.cell(node_at(graph, number)[Node.HASH] - 1)
    function.start(again := function.label())
    place.value = (place.value + 1) & graph[GraphData.INDEX_MASK]
    function.jump_if(index[place.value], again)
    index[place.value] = number + 1
