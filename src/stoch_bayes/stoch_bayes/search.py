"""Running a study: the search, and then the finals."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np
from optuna.trial import FrozenTrial

from stoch_bayes import trial as one_trial
from stoch_bayes.space import Values, in_words
from stoch_bayes.study import BEST, Study
from stoch_bayes.trial import Ending, Job, Result
from stoch_description.errors import StochError
from stoch_description.files import write_file

EARLY_STAGE = 0.4
FINAL_STAGES = (0.2, 0.5)
FEWEST_TO_JUDGE = 4
"""No trial is stopped early before this many have passed the early stage."""
SEEDS_A_STUDY = 100_000

Watch = Callable[[str, Values, Result], None]
"""Is told a label, the values and the result of each trial as it ends."""
Work = tuple[Job, Callable[[Result], None]]


class Pool(Protocol):
    """Where trials run: `Workers` on this machine, or a `Cluster`."""

    jobs: int

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        """Start a call."""


class Contender(NamedTuple):
    """A trial's values, with their scores on the new seeds. A failure scores 0."""

    number: int
    values: Values
    scores: list[float]
    present: bool

    @property
    def words(self) -> tuple[str, str, str]:
        """Its name, its mean score with the standard deviation, and its values."""
        spread = f" ± {np.std(self.scores, ddof=1):.3f}" if len(self.scores) > 1 else ""
        name = "present" if self.present else f"trial {self.number}"
        return name, f"{np.mean(self.scores):.3f}{spread}", in_words(self.values)


def search(study: Study, pool: Pool, trials: int, watch: Watch = lambda *_: None) -> None:
    """Run trials until the study has so many."""
    stages = (EARLY_STAGE,) if study.setup.tuning.stop_below else ()

    def work() -> Iterator[Work]:
        for _ in range(trials - len(study.ended())):
            started = time.perf_counter()
            trial = study.search.ask(study.sampler.distributions)
            trial.set_user_attr("choosing_time", time.perf_counter() - started)
            job = _job(study, trial.params, trial.number, stages, _hopeless(study))
            if trial.params == study.space.present:  # The others are measured against it.
                job = job._replace(hopeless=None)
            yield job, partial(ended, trial)

    def ended(trial: Any, result: Result) -> None:
        study.record(trial, result)
        watch(f"trial {trial.number}", trial.params, result)

    with study.using():
        study.recover()
        _run(pool, work())


def finals(study: Study, pool: Pool, watch: Watch = lambda *_: None) -> list[Contender]:
    """Train the finalists on new seeds, write the best's settings, and return their ranking."""

    def work() -> Iterator[Work]:
        done, chosen = study.retrained(), finalists(study)
        for seed in range(study.setup.tuning.new_seeds):
            for trial in chosen:
                if seed not in done.get(trial.number, {}):
                    job = _job(study, trial.params, SEEDS_A_STUDY - 1 - seed, FINAL_STAGES)
                    yield job, partial(ended, trial, seed)

    def ended(trial: FrozenTrial, seed: int, result: Result) -> None:
        study.record_final(trial.number, seed, result)
        watch(f"trial {trial.number} again", trial.params, result)

    with study.using():
        _run(pool, work())
        ranked = ranking(study)
    write_file(study.folder / BEST, study.space.settings(ranked[0].values).to_yaml())
    return ranked


def finalists(study: Study) -> list[FrozenTrial]:
    """Return the trial of the present values, and those that the surrogate thinks best."""
    trials, results = zip(*study.ended(), strict=True)
    whole = [r.ending in (Ending.DONE, Ending.TIMED_OUT) for r in results]
    if not any(whole):
        raise StochError(f"every trial failed; the last with {results[-1].cause}")
    means, _ = study.sampler.surrogate(trials).predict(study.sampler.points(trials))
    present = [trial for trial in trials if trial.params == study.space.present][:1]
    best = [trials[i] for i in np.argsort(-means) if whole[i] and trials[i] not in present]
    return present + best[: study.setup.tuning.finalists]


def ranking(study: Study) -> list[Contender]:
    """Return every trial that has been trained on all the new seeds, best first."""
    done, contenders = study.retrained(), []
    for trial, _ in study.ended():
        results = [result for _, result in sorted(done.get(trial.number, {}).items())]
        if len(results) == study.setup.tuning.new_seeds:
            scores = [result.scores[-1][1] if result.scores else 0.0 for result in results]
            present = trial.params == study.space.present
            contenders.append(Contender(trial.number, trial.params, scores, present))
    return sorted(contenders, key=lambda contender: -sum(contender.scores))


def _job(
    study: Study,
    values: Values,
    seed: int,
    stages: tuple[float, ...],
    hopeless: float | None = None,
) -> Job:
    tuning, settings = study.setup.tuning, study.space.settings(values)
    ramp = max(1, settings.randomisation.ramp_steps * tuning.steps // settings.steps)
    brief = {"steps": tuning.steps, "randomisation": {"ramp_steps": ramp}}
    settings = settings.updated(brief | {"seed": tuning.seed * SEEDS_A_STUDY + seed}, "the trial")
    return Job(study.setup.robot, settings, tuning, stages, hopeless)


def _hopeless(study: Study) -> float | None:
    early = [result.scores[0][1] for _, result in study.ended() if result.scores]
    share = study.setup.tuning.stop_below
    return float(np.quantile(early, share)) if share and len(early) >= FEWEST_TO_JUDGE else None


def _run(pool: Pool, work: Iterator[Work]) -> None:
    """Keep the pool busy. Each job is drawn from `work` only when there is room for it."""
    running: dict[Future, Callable[[Result], None]] = {}
    while True:
        if len(running) < pool.jobs and (item := next(work, None)):
            running[pool.submit(one_trial.run, item[0])] = item[1]
            done = {call for call in running if call.done()}
        elif running:
            done, _ = wait(running, return_when=FIRST_COMPLETED)
        else:
            return
        for call in done:
            error = call.exception()
            cause = f"its process died ({type(error).__name__})"
            running.pop(call)(
                Result(ending=Ending.CRASHED, cause=cause) if error else call.result()
            )
