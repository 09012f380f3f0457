"""Saving games for `pirate-sim replay`."""

import hashlib
import warnings
from collections.abc import Iterable, Mapping, Sequence

import attrs

from piratedsl import cache
from piratedsl.errors import PirateError
from piratedsl.language.rules import Rules
from piratedsl.output.files import write_whole
from piratedsl.players.spec import BotSpec
from piratedsl.records.record import Record, RecordedGame
from piratedsl.records.writing import record_text
from piratedsl.tournament.faults import Spot
from piratedsl.tournament.ledger import Scene
from piratedsl.tournament.options import DEFAULT_RECORD_GAMES, Options
from piratedsl.tournament.outcome import BlockResult
from piratedsl.tournament.retake import Retake
from piratedsl.tournament.schedule import Block, Schedule
from piratedsl.tournament.stage import Stage
from piratedsl.tournament.workers.pool import Pool
from piratedsl.tournament.workers.worker import Limits


@attrs.define
class Recorder:
    pool: Pool
    rules: Rules
    stage: Stage
    field: Sequence[BotSpec]
    limits: Limits
    options: Options
    _scenes: list[Scene] = attrs.field(factory=list)

    def consider(self, block: Block, result: BlockResult, schedule: Schedule) -> None:
        """Picks the first games of the run, a few from each line-up."""
        wanted = self.options.record_games or DEFAULT_RECORD_GAMES
        if self.options.record and result.tally and len(self._scenes) < wanted:
            seats = sum(table.seats * len(table.lineups) for table in schedule.tables)
            self._scenes += [
                Scene(block, result.forfeits, Spot(rotation, deal, 0))
                for deal in block.deals[: -(-wanted // seats)]
                for rotation in range(len(block.bots))
            ][: wanted - len(self._scenes)]

    def save_games(self) -> None:
        if self.options.record:
            games = filter(None, self._retake(self._scenes))
            write_whole(self.options.record, record_text(Record(self.rules, games)))

    def save_faults(self, scenes: Mapping[int, Scene]) -> dict[int, str]:
        """The file of each bot's first faulted game."""
        games = zip(scenes, self._retake(scenes.values()), strict=True)
        return {bot: path for bot, game in games if (path := self._save(game, "faults"))}

    def save_stand_off(self, scene: Scene | None) -> str | None:
        [game] = self._retake([scene]) if scene else [None]
        return self._save(game, "stand-offs") if game and game.stand_off else None

    def _save(self, game: RecordedGame | None, folder: str) -> str | None:
        if not game:
            return None
        text = record_text(Record(self.rules, [game]))
        name = hashlib.sha256(ascii(text).encode()).hexdigest()[:12]
        path = (self.options.out or cache.folder()) / folder / f"{name}.yaml"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, text)
        except (OSError, PirateError) as error:
            warnings.warn(f"cannot save a game for replay: {error}", stacklevel=1)
            return None
        return str(path)

    def _retake(self, scenes: Iterable[Scene]) -> list[RecordedGame | None]:
        retakes = [
            Retake(
                self.stage, scene, {bot: self.field[bot] for bot in scene.block.bots}, self.limits
            )
            for scene in scenes
        ]
        return [game for _, game in self.pool.map(retakes)] if retakes else []
