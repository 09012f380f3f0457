"""Native code that stores templates, and follows their exits to the next positions."""

from piratedsl.codegen.builder import Memory, Module, Operand, Word
from piratedsl.codegen.typed_values import Narrow, Reals, copy_words, give_if, real
from piratedsl.engine.turns.kernels.order import step_at, step_of
from piratedsl.engine.turns.kernels.structs import CHANCE, GraphData, Step, Turn
from piratedsl.ir import limits
from piratedsl.ir.rewards import GAIN_WORD
from piratedsl.solver.by_turns.kernels.structs import (
    NO_DICE_PART,
    OVERFLOWS,
    Pass,
    Tables,
    Template,
)
from piratedsl.solver.kernels.structs import Store


def code_at(tables: Memory, place: Operand) -> Narrow:
    return Narrow(tables[Tables.CODE].memory().at(place, "i32"))


def _put(tables: Memory, *values: Operand) -> Word:
    """Adds to CODE, and gives the place of the first."""
    code = code_at(tables, first := tables[Tables.CODE_USED])
    for offset, value in enumerate(values):
        code[offset] = value
    tables[Tables.CODE_USED] = first + len(values)
    return first


def _put_data(tables: Memory, *values: Operand) -> Memory:
    data = tables[Tables.DATA].memory().at(first := tables[Tables.DATA_USED])
    for offset, value in enumerate(values):
        data[offset] = value
    tables[Tables.DATA_USED] = first + len(values)
    return data


def _leaf(graph: Memory, number: Word) -> Word:
    return Narrow(graph[GraphData.LEAVES].memory())[number]


def _exit(turn: Memory, number: Word, stride: Word) -> Memory:
    tail = turn[Turn.TAIL].memory()
    return tail[GraphData.STATES].memory().at(_leaf(tail, number) * stride)


def _write_store_pass(module: Module) -> None:
    """store_pass(tables, graph) -> its place."""
    function, (tables, graph), _ = module.function("store_pass", 2)
    leaves, steps = graph[GraphData.LEAF_COUNT], graph[GraphData.ORDER_COUNT]
    place = _put(tables, tables[Tables.DATA_USED], leaves, steps)
    with function.counting(0, leaves) as leaf:
        _put(tables, step_of(graph, _leaf(graph, leaf)))
    with function.counting(0, steps) as position:
        step = step_at(graph, number := Narrow(graph[GraphData.ORDER].memory())[position])
        _put(tables, number, step[Step.ROLE], step[Step.LINKS])
        with function.counting(step[Step.FIRST], step[Step.FIRST] + step[Step.LINKS]) as link:
            _put(tables, Narrow(graph[GraphData.LINKS].memory())[link])
            with function.when(step[Step.ROLE].equals(CHANCE)):
                _put_data(tables, graph[GraphData.WEIGHTS].memory()[link])
    function.give(place)


def _write_store_template(module: Module) -> None:
    """store_template(tables, turn, start, dice part, has stops, words, stride) -> its place.

    It stores the turn that the evaluator has just unfolded from the state `start`.
    """
    function, (tables, turn, start), given = module.function("store_template", 3, 4)
    dice_part, has_stops, words, stride = given
    template = code_at(tables, place := _put(tables, dice_part, 0, 1, start[0], 0, 0))
    with function.when(has_stops):
        template[Template.ROOT] = turn[Turn.ROOT_STEP]
        function.call("store_pass", tables, turn[Turn.TAIL].memory())
    with function.when(has_stops.equals(0)):
        _put(tables, 0, 1, 0, 1)  # a pass whose one leaf is step 1
    with function.when(dice_part.differs(NO_DICE_PART)):
        graph = turn[Turn.DICE_PART].memory()
        template[Template.FIRST_SEAT] = graph[GraphData.FIRST_SEAT]
        template[Template.SEEDS] = tables[Tables.CODE_USED]
        with function.counting(0, graph[GraphData.LEAF_COUNT]) as leaf:
            _put(tables, step_at(graph, step_of(graph, _leaf(graph, leaf)))[Step.LINKS])
    count = template[len(Template) + Pass.LEAF_COUNT]
    template[Template.EXITS], gains = tables[Tables.DATA_USED], Reals(_put_data(tables))
    tables[Tables.DATA_USED] += count
    with function.counting(0, count) as number:
        address = function.cell(turn[Turn.POSITION])
        with function.when(has_stops):
            address.value = _exit(turn, number, stride).address()
        exit, pairs = address.value.memory(), _put_data(tables, 0)
        gains[number] = real(exit[words + GAIN_WORD] * tables[Tables.SIGN])
        with (
            function.counting(0, words + GAIN_WORD) as word,
            function.when(change := exit[word] - start[word]),
        ):
            _put_data(tables, word, change)
            pairs[0] += 1
    function.give(place)


def _write_locate_rows(module: Module) -> None:
    """locate_rows(store, states, numbers, `locate`, count) adds any that are new."""
    function, (store, states, numbers), (locate, count) = module.function("locate_rows", 3, 2)
    with function.counting(0, count) as row:
        numbers[row] = function.call(locate, store, states.at(row * store[Store.STATE_WORDS]), 1)
    function.give(0)


def _play_on(store: Memory, child: Memory) -> None:
    stop = store.function.call(store[Store.ADVANCE], child, store[Store.CHILD_MOVES].memory(), 0)
    give_if(stop < 0, stop)


def _write_link(module: Module) -> None:
    """link(tables, store, `locate`, `unpack`, first, end, adding) -> 0, a site or OVERFLOWS.

    It fills in those edges of the positions that are still below 0.
    """
    function, (tables, store), given = module.function("link", 2, 5)
    locate, unpack, first, end, adding = given
    state, child = store[Store.STATE].memory(), store[Store.CHILD].memory()
    words, edge_at = store[Store.STATE_WORDS], tables[Tables.EDGE_AT].memory()
    edges = Narrow(tables[Tables.EDGES].memory())
    with function.counting(first, end) as position:
        start, stop = edge_at[position], edge_at[position + 1]
        with function.when(start < stop):
            function.call(unpack, store, state, position)
            template = code_at(tables, Narrow(tables[Tables.TEMPLATE_OF].memory())[position])
            cursor = function.cell(template[Template.EXITS] + stop - start)
            with function.counting(start, stop) as edge:
                effect = tables[Tables.DATA].memory().at(cursor.value)
                cursor.value += effect[0] * 2 + 1
                with function.when(edges[edge] < 0):
                    copy_words(child, state, words)
                    _apply(tables, effect, child)
                    _play_on(store, child)
                    edges[edge] = function.call(locate, store, child, adding)
                    with function.when(gains := tables[Tables.GAINS]):
                        gains.memory()[edge] = child[words + GAIN_WORD] * tables[Tables.SIGN]
    function.give(0)


def _apply(tables: Memory, effect: Memory, state: Memory) -> None:
    with tables.function.counting(0, effect[0]) as pair:
        word = effect[pair * 2 + 1]
        state[word] = value = state[word] + effect[pair * 2 + 2]
        is_outside = (value + limits.NUMBER).below(2 * limits.NUMBER + 1) ^ 1
        give_if(is_outside & tables[Tables.IS_ADDED_TO].memory()[word], OVERFLOWS)


def _write_follow_exits(module: Module) -> None:
    """follow_exits(store, turn, found, `locate`, stride) notes each exit's position and gain."""
    function, (store, turn, found), (locate, stride) = module.function("follow_exits", 3, 2)
    child, words = store[Store.CHILD].memory(), store[Store.STATE_WORDS]
    with function.counting(0, turn[Turn.TAIL].memory()[GraphData.LEAF_COUNT]) as number:
        copy_words(child, _exit(turn, number, stride), words)
        _play_on(store, child)
        found[number * 2] = function.call(locate, store, child, 0)
        found[number * 2 + 1] = child[words + GAIN_WORD]
    function.give(0)


WRITERS = (
    _write_store_pass,
    _write_store_template,
    _write_locate_rows,
    _write_link,
    _write_follow_exits,
)
