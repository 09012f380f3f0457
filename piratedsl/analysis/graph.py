"""A game as arrays of nodes and edges. Play starts at node 0."""

from functools import cached_property
from typing import Any

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from piratedsl.analysis import limits
from piratedsl.analysis.chances import Chances
from piratedsl.analysis.native.components import FRAME
from piratedsl.analysis.native.kernels import run
from piratedsl.analysis.native.records import CERTAIN, DOOMED, END, TURN, Net, Record, Status
from piratedsl.analysis.native.typed import bits_of
from piratedsl.analysis.positions import Floats, Integers, Positions
from piratedsl.errors import InputError
from piratedsl.language import limits as language_limits
from piratedsl.output.progress import OnProgress, no_progress

Choices = NDArray[np.int32]  # the edge taken at each decision


class EndlessError(InputError):
    """There is a chance that play never ends."""


@frozen
class Answers:
    """What bots did: a row for each action that one may take at a node."""

    nodes: Integers
    indexes: Integers  # among the legal actions
    chances: Floats


@frozen(slots=False, eq=False)
class Graph:
    """The nodes are numbered as the positions are. A bot's decision is a chance node."""

    positions: Positions
    roles: NDArray[np.int32]
    edge_at: Integers
    edges: NDArray[np.int32]
    chances: Chances
    answers: Answers
    expanded: int  # any later nodes stand as ends for now

    def __len__(self) -> int:
        return len(self.roles)

    @cached_property
    def ends(self) -> Integers:
        return np.flatnonzero(self.roles[: self.expanded] == END)

    @property
    def decisions(self) -> Integers:
        """Those that are open to the solver."""
        return np.flatnonzero(self.roles < END)

    def children(self, node: int) -> list[int]:
        return list(self.edges[self.edge_at[node] : self.edge_at[node + 1]].tolist())

    def ranks(self) -> NDArray[np.int32]:
        """An edge leads to a lower rank, unless it is part of a loop."""
        order, bounds = self._components
        ranks = np.zeros(len(self), np.int32)
        ranks[order[: bounds[-1]]] = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        return ranks

    def following(self, choices: Choices) -> "Graph":
        """With no decision left open."""
        is_open = self.roles < END
        counts = np.where(is_open, 1, np.diff(self.edge_at))
        is_kept = np.repeat(~is_open, np.diff(self.edge_at))
        is_kept[(self.edge_at[:-1] + choices)[is_open]] = True
        return evolve(
            self,
            roles=np.where(is_open, np.int32(CERTAIN), self.roles),
            edge_at=np.concatenate([[0], counts.cumsum()]),
            edges=self.edges[is_kept],
        )

    def settle(self, values: Floats, report: OnProgress = no_progress) -> Choices:
        """Given the values of the ends, by node and seat, fills in the rest under best play."""
        seats = values.shape[1]
        choices = np.zeros(len(self), np.int32)
        costs_turns = (self.roles == TURN).any()
        slack = language_limits.STEPS if costs_turns else 1
        worst = values[self.roles == END].min(initial=np.inf)
        most = limits.SWEEPS if seats < 3 else limits.SWEEPS_OF_MANY_SEATS
        net = self._net(choices, most, LANES=seats, VALUES=values, SLACK=bits_of(slack))
        net.set(MARKS=np.zeros(len(self), np.uint8))
        while (status := run("settle", net)) == Status.PAUSED:
            report(int(self._components[1][net.words[Net.NEXT]]), len(self))
        if values[0, 0] < DOOMED and status == Status.DONE:
            raise self._endless()
        # A loop whose way out is rare enough seems still before its values have left the floor.
        has_stuck = not costs_turns and values[0, 0] < worst - limits.TOLERANCE * max(abs(worst), 1)
        has_stuck |= seats > 1 and abs(values[0].sum() - 1) > limits.TOLERANCE
        if status == Status.UNSETTLED or has_stuck:
            cause = "it may go on for very long"
            if seats > 2:
                cause += ", or the players' best choices may chase one another round"
            raise InputError(
                f"the values of {self.positions.game.name} do not settle in {most:,} sweeps: "
                f"{cause}.\nSimulate it with `pirate-sim tourney`."
            )
        return choices

    def visits(self, choices: Choices) -> Floats:
        """How often a game comes to each node, on average."""
        visits, pending = np.zeros(len(self)), np.zeros(len(self))
        pending[0] = 1
        net = self._net(choices, limits.SWEEPS)
        while (status := run("flow", net, visits, pending)) == Status.PAUSED:
            pass
        if status == Status.UNSETTLED:
            raise self._endless()
        return visits

    def _endless(self) -> EndlessError:
        who = "as it is played here" if len(self.answers.nodes) else "however it is played"
        return EndlessError(f"{self.positions.game.name} can go on for ever, {who}.")

    def _net(self, choices: Choices, most_sweeps: int, **more: "int | NDArray[Any]") -> Record:
        order, bounds = self._components
        return Record(
            Net,
            EDGES=self.edges,
            EDGE_AT=self.edge_at,
            ROLES=self.roles,
            WEIGHTS=self.chances.weights,
            ORDER=order,
            BOUNDS=bounds,
            COMPONENTS=len(bounds) - 1,
            CHOICES=choices,
            MOST_SWEEPS=most_sweeps,
            **more,
        )

    @cached_property
    def _components(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        order, bounds, *scratch = (
            np.zeros(len(self) * words + 1, np.int32) for words in (1, 1, 1, 1, FRAME)
        )
        net = Record(Net, EDGES=self.edges, EDGE_AT=self.edge_at, ORDER=order, BOUNDS=bounds)
        return order, bounds[: run("components", net, *scratch) + 1]
