"""What the tasks share: episodes, falls and the sum of the reward's terms."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from math import gcd
from typing import Any, NamedTuple

import numpy as np

from stoch_description.arrays import Flags, Floats, Indices
from stoch_description.errors import StochError
from stoch_description.settings import Settings
from stoch_rl.planners.planner import Planner
from stoch_rl.planners.symmetry import Mirror
from stoch_rl.tasks.episode_options import NO_OPTIONS, EpisodeOptions
from stoch_rl.tasks.own_terms import Moment
from stoch_rl.tasks.rig import Played, Rig
from stoch_rl.tasks.settings import TaskSettings


class Outcome(NamedTuple):
    """One step of each robot."""

    reward: Floats
    fell: Flags
    timed_out: Flags
    terms: dict[str, Floats]
    """The reward's weighted terms."""


class Task(ABC):
    """`n` robots that take actions together. Call `restart` for those whose episode has ended."""

    mirrors: tuple[Mirror, Mirror] | None = None
    """The mirrors of the observation and the action, if the network should keep that symmetry."""

    def __init__(
        self, rig: Rig, settings: TaskSettings, weights: Settings, planner: Planner
    ) -> None:
        self.rig, self.rng = rig, rig.rng
        self.n = n = rig.simulation.n
        self.dt = planner.ticks * rig.simulation.robot.tick
        self.action_size, self.actor_size = planner.action_size, sum(planner.layout.values())
        self.command, self.gait = np.zeros((n, 3)), np.zeros(n, dtype=int)
        self.steps = 0
        """Steps of all robots so far, which the curriculum follows."""
        self.divergences = 0
        self._planner, self._weights = planner, dict(weights)
        if taken := self._weights.keys() & settings.own_terms:
            raise StochError(f"own_terms: the reward already has a term '{min(taken)}'")
        enabled_terms = {name: term for name, term in settings.own_terms.items() if term}
        self._own_terms = {name: term.imported() for name, term in enabled_terms.items()}
        self._weights |= {name: term.weight for name, term in enabled_terms.items()}
        self._randomisation = settings.randomisation
        self.episode_steps = round(settings.episode_time / self.dt)
        self.age = np.zeros(n, dtype=int)
        """The steps that each robot's episode has used of its time limit."""
        # Time-outs come on a beat: a restart costs much the same for ten robots as for one, and
        # between rollouts it splits no sequence. After a fall, an episode is up to a beat shorter.
        beat, self._clock = gcd(settings.learner.n_steps, self.episode_steps), 0
        self._beat = beat if 10 * beat <= self.episode_steps else 1

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Restart every robot. Their first episodes differ in length, so that they end apart.

        `options` holds the `EpisodeOptions` of those first episodes.
        """
        episode_options = EpisodeOptions.parse(options, "reset options")
        self._check_options(episode_options)
        if seed is not None:
            self.rng.bit_generator.state = np.random.default_rng(seed).bit_generator.state
        self.restart(np.arange(self.n), episode_options)
        self.age = np.arange(self.n) * self.episode_steps // self.n
        self._clock = 0

    def restart(self, robots: Indices, options: EpisodeOptions = NO_OPTIONS) -> None:
        """Begin a new episode for these robots."""
        difficulty = self._randomisation.difficulty(self.steps)
        self.rig.restart(robots, difficulty, options.get_fixed_conditions())
        self.age[robots] = 0
        self.senses = self.rig.sense(self.command, self.gait)
        self._planner.restart(robots, self.senses)

    def observe(self) -> Floats:
        """Return the actor's observation, followed by anything that only the critic sees."""
        return self._planner.observe(self.senses)

    def step(self, action: Floats) -> Outcome:
        """Play one action, (n, action_size), of each robot."""
        action = np.clip(action, -1.0, 1.0)
        played = self.rig.play(self._planner.plan(action, self.senses))
        self.senses = self.rig.sense(self.command, self.gait)
        self.steps += self.n
        self.age += 1
        self._clock += 1
        diverged = self.rig.simulation.diverged
        self.divergences += int(diverged.sum())
        fell = self.rig.simulation.fallen(self.rig.trunk) | diverged
        terms = self._own(played, action) | self._terms(played, action)
        if diverged.any():
            terms = {name: np.where(diverged, 0.0, term) for name, term in terms.items()}
        terms["fall"] = -fell.astype(float)
        terms = {name: self._weights[name] * term for name, term in terms.items()}
        due = self.age + self._beat > self.episode_steps
        timed_out = due & ~fell & (self._clock % self._beat == 0)
        return Outcome(np.sum(list(terms.values()), axis=0), fell, timed_out, terms)

    def _check_options(self, options: EpisodeOptions) -> None:
        """Refuse a `command` or `gait` that this task cannot follow."""
        if options.command is not None or options.gait is not None:
            raise StochError("reset options: only the velocity task takes a command or a gait")

    def _own(self, played: Played, action: Floats) -> dict[str, Floats]:
        if not self._own_terms:
            return {}
        world = self.rig.simulation
        truth = (self.rig.trunk, world.joints, played.effort, world.feet_touch)
        moment = Moment(world.robot, *truth, self.command, action)
        return {name: self.dt * term(moment) for name, term in self._own_terms.items()}

    @abstractmethod
    def _terms(self, played: Played, action: Floats) -> dict[str, Floats]:
        """Return the reward's terms for the step just played, before their weights."""
