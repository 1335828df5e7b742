"""The page of a study."""

from collections import Counter
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

from stoch_bayes.search import Contender, ranking
from stoch_bayes.space import Space, in_words
from stoch_bayes.study import Setup, Study
from stoch_bayes.surrogate import Surrogate
from stoch_bayes.trial import Ending
from stoch_bringup.report.page import Page, picture, table
from stoch_description.arrays import Floats
from stoch_description.errors import StochError
from stoch_rl.training.plots import draw_curves, draw_spread

SLICE_POINTS, SOBOL_POINTS = 60, 256


def study_page(folder: Path) -> Page:
    """Describe the study in a folder, as far as it has come."""
    setup = Setup.read(folder)
    assert setup is not None
    study = Study(folder, setup)
    with study.using():
        ended, ranked = study.ended(), ranking(study)
        if not ended:
            raise StochError(f"no trial of {folder} has ended yet")
        endings = Counter(result.ending for _, result in ended)
        choosing = sum(trial.user_attrs.get("choosing_time", 0) for trial, _ in ended)
        running = sum(result.seconds for _, result in ended)
        notes = [
            f"Task: {setup.task}. Score: {setup.tuning.measure}, higher is better.",
            f"Trials: {', '.join(f'{count} {ending}' for ending, count in endings.items())}.",
            f"They ran for {running:.0f} s; choosing them took {choosing:.1f} s.",
        ]
        parts = [picture("Best score so far", "Each trial on one seed.", _progress(study))]
        trials = [trial for trial, _ in ended]
        surrogate, tried = study.sampler.surrogate(trials), study.sampler.points(trials)
        how = "Sobol's total index: the part of the surrogate's variance that each setting sways."
        parts.append(picture("Importance", how, _importance(study.space, surrogate)))
        how = "Through its best trial, ± 2 standard deviations. Weights that sum to one still do."
        parts.append(picture("The surrogate", how, _slices(study.space, surrogate, tried)))
        if ranked:
            how = "Mean and range on new seeds. Rewards under different weights do not compare."
            parts.append(picture("Before and after", how, _before_and_after(study, ranked)))
            parts.append(table("Finalists", (contender.words for contender in ranked)))
    rows = ((str(t.number), r.ending, r.outcome, in_words(t.params)) for t, r in ended)
    parts.append(table("Trials", rows))
    return Page(folder.resolve().name, notes, parts, setup.tuning.model_dump(mode="json"))


def _progress(study: Study) -> Figure:
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    axes, results = figure.subplots(), [result for _, result in study.ended()]
    scores = np.array([result.scores[-1][1] if result.scores else np.nan for result in results])
    early = np.array([result.ending is Ending.HOPELESS for result in results])
    order = np.arange(1, len(results) + 1)
    axes.step(
        order, np.fmax.accumulate(np.where(early, np.nan, scores)), where="post", label="best"
    )
    axes.plot(order[~early], scores[~early], "o", label="a trial")
    axes.plot(order[early], scores[early], "x", label="stopped early")
    axes.set(xlabel="trials", ylabel=study.setup.tuning.measure)
    axes.legend()
    return figure


def _importance(space: Space, surrogate: Surrogate) -> Figure:
    def score(points: Floats) -> Floats:
        return surrogate.predict(space.points(space.values(points.T)))[0]

    axes_of_cube = [stats.uniform()] * len(space.names)
    shares = stats.sobol_indices(func=score, n=SOBOL_POINTS, dists=axes_of_cube).total_order
    figure = Figure(figsize=(8, 0.8 + 0.3 * len(space.names)), layout="constrained")
    axes = figure.subplots()
    axes.barh(space.names, np.ravel(shares))
    axes.invert_yaxis()
    return figure


def _slices(space: Space, surrogate: Surrogate, tried: Floats) -> Figure:
    best = tried[np.argmax(surrogate.predict(tried)[0])]
    rows = -(-len(space.names) // 3)
    figure = Figure(figsize=(8, 2.2 * rows), layout="constrained")
    panels = figure.subplots(rows, 3, sharey=True, squeeze=False).ravel()
    for i, (name, bounds) in enumerate(space.bounds.items()):
        line = np.tile(best, (SLICE_POINTS, 1))
        line[:, i] = np.linspace(0, 1, SLICE_POINTS)
        values = space.values(line)
        score, doubt = surrogate.predict(space.points(values))
        panels[i].plot(values[:, i], score)
        panels[i].fill_between(values[:, i], score - 2 * doubt, score + 2 * doubt, alpha=0.2)
        panels[i].axvline(space.values(best[None])[0, i], color="grey", linestyle=":")
        panels[i].set(xlabel=name, xscale="log" if bounds.log else "linear")
    for unused in panels[len(space.names) :]:
        unused.remove()
    return figure


def _before_and_after(study: Study, ranked: list[Contender]) -> Figure:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    (rewards, scores), finals = figure.subplots(1, 2), study.retrained()
    shown = {
        "before": [c for c in ranked if c.present],
        "after": [c for c in ranked if not c.present],
    }
    runs = {
        label: whole
        for label, group in shown.items()
        if group and (whole := [r for r in finals[group[0].number].values() if r.scores])
    }
    draw_curves(rewards, {label: [r.curve for r in group] for label, group in runs.items()})
    draw_spread(scores, {label: [r.scores for r in group] for label, group in runs.items()})
    scores.set_ylabel(study.setup.tuning.measure)
    return figure
