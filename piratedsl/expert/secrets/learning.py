"""Trains a policy by self-play, in this process: each batch of games waits for the last lesson."""

from collections.abc import Callable

import numpy as np
from attrs import evolve
from threadpoolctl import threadpool_limits

from piratedsl.expert.features import Features, Integers, Singles
from piratedsl.expert.network import Network, Trainer
from piratedsl.expert.secrets import strategy
from piratedsl.expert.secrets.critic import judged
from piratedsl.expert.secrets.inputs import decision_inputs
from piratedsl.expert.secrets.self_play import GAMES, SelfPlay
from piratedsl.expert.secrets.strategy import Legal, PolicyTrainer
from piratedsl.ir.game import Game

_WORK = 10**8  # at effort 1, in weights times batches
_WORK_OF_PLAY, _WORK_OF_AN_ACTION = 40_000, 300
_STEPS, _RANDOM_STEPS = 16, 128  # of each game: in a batch, and to fit the features
_FIRST_RATE, _LAST_RATE = 2e-3, 1e-4
_FIRST_BONUS, _LAST_BONUS = 0.3, 0.05  # for entropy
_FIRST_DRIFT = 0.3  # the part of the way to the policy that the magnet goes after a batch
_AVERAGED = 0.1  # the part of all batches that it is at last the mean of


def train_policy(
    game: Game, effort: float, seed: int, generations: int, progress: Callable[[], object]
) -> tuple[Network, int]:
    """The magnet, which is the steadier policy, and the number of games that it learnt from."""
    rng = np.random.default_rng([abs(seed), seed < 0])
    self_play, traits = SelfPlay(game, rng), decision_inputs(game).traits
    policy, critic = _new_networks(game, self_play, rng)
    policy_trainer, critic_trainer = PolicyTrainer(policy, traits), Trainer(critic)
    work = len(policy.weights) + len(critic.weights) + _WORK_OF_AN_ACTION * len(traits)
    batches = max(round(_WORK * effort / (work + _WORK_OF_PLAY) / generations), 1)

    def chances(seen: Integers, legal: Legal) -> Singles:
        return strategy.chances(policy.run(seen), traits, legal)

    magnet = evolve(policy, weights=policy.weights.copy())
    last_drift = min(1 / (_AVERAGED * generations * batches), _FIRST_DRIFT)
    with threadpool_limits(1):
        for generation in np.linspace(0, 1, generations * batches).reshape(generations, -1):
            for done in generation.tolist():
                played = self_play.play(chances, _STEPS)
                targets, advantages = judged(critic, game, played)
                seen, whole = np.concatenate(played.seen), np.concatenate(played.whole)
                legal = np.concatenate(played.legal)
                chosen, chance = played.chosen.ravel(), played.chance.ravel()
                pulled_to = strategy.chances(magnet.run(seen), traits, legal)
                lessons = strategy.lessons(pulled_to, chosen, chance, advantages)
                rate = _FIRST_RATE + (_LAST_RATE - _FIRST_RATE) * done
                policy_trainer.entropy_bonus = _FIRST_BONUS * (_LAST_BONUS / _FIRST_BONUS) ** done
                for some in rng.permutation(len(seen)).reshape(-1, GAMES):
                    policy_trainer.step(seen[some], lessons[some], rate)
                    critic_trainer.step(whole[some], targets[some], rate)
                drift = _FIRST_DRIFT * (last_drift / _FIRST_DRIFT) ** done
                magnet.weights[:] += drift * (policy.weights - magnet.weights)
            progress()
    return magnet, self_play.finished


def _new_networks(
    game: Game, self_play: SelfPlay, rng: np.random.Generator
) -> tuple[Network, Network]:
    """The policy and the critic, with features that fit random play."""
    inputs = decision_inputs(game)
    played = self_play.play(lambda _, legal: legal.astype(np.float32), _RANDOM_STEPS)

    def new(rows: Integers, outputs: int, *scaling: float) -> Network:
        features = Features.fit(np.concatenate(rows))
        weights = np.zeros(Network.size(len(features), outputs), np.float32)
        (network := Network(inputs.names, features, weights, outputs, *scaling)).randomise(rng)
        return network

    results = played.payoffs[played.ended]
    is_scaled = game.solo and len(results)
    scaling = (float(results.mean()), float(results.std()) or 1.0) if is_scaled else ()
    policy = new(played.seen, strategy.output_count(inputs.traits))
    return policy, new(played.whole, game.seats, *scaling)
