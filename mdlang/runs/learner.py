"""`evolve` and `predict` as a scikit-learn estimator."""

import warnings
from collections import Counter
from dataclasses import replace
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import NDArray

from mdlang.config.problem import Problem
from mdlang.config.reader import resolve
from mdlang.corpus.data import Example
from mdlang.corpus.options import FileOptions, Format, ambiguous
from mdlang.corpus.readers.objects import Data, plain, rows_of
from mdlang.errors import InputError
from mdlang.interface.feeds import alphabet_for
from mdlang.runs.run import evolve
from mdlang.scoring import score
from mdlang.scoring.marking import share_right
from mdlang.scoring.predicting import FilePredictions, Prediction
from mdlang.scoring.running import Runner

try:
    from sklearn.base import BaseEstimator
    from sklearn.utils.validation import check_is_fitted
except ImportError:  # `from mdlang import *` must work without the extra

    class BaseEstimator:  # type: ignore[no-redef]
        def __init__(self) -> None:
            mend = 'install the sklearn extra: pip install ".[sklearn]" in a clone of mdlang'
            raise InputError("Learner needs scikit-learn", mend=mend)


_OF_THE_RUN = ("seed", "workers", "seconds", "candidates", "target", "scheduler", "progress", "out")


class Learner(BaseEstimator):  # type: ignore[misc]
    """Finds the network of least description length. `settings` are the keywords of `evolve`.

    `X` has strings, lists of tokens or lists of numbers, or is a data frame. `y` has a label, a
    rewritten word or numbers for each; without it, `X` are the strings of a language.
    """

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return dict(self.settings)

    def set_params(self, **settings: Any) -> Self:
        self.settings = self.settings | settings
        return self

    def fit(self, X: Any, y: Any = None) -> Self:
        """Sets `network_`, `result_` and, for labels, `classes_`."""
        answers = None if y is None else plain(y)
        self._reading = {k: v for k, v in self.settings.items() if k not in _OF_THE_RUN}
        self._role = None
        if answers is not None:
            self._role = _role_of(X, answers, self._reading.get("format"))
            is_words = self._role == "targets" and all(isinstance(each, str) for each in answers)
            self._reading.setdefault("format", "pairs" if is_words else None)
        problem = self._problem(X, y)
        budget = {k: v for k, v in self.settings.items() if k in _OF_THE_RUN}
        self.result_ = evolve(problem, **budget)
        self.network_ = self.result_.network
        self._is_whole = not problem.corpus.alphabet.decimals
        self._is_listed = any(isinstance(each, list) for each in answers or ())
        is_spaced = any(isinstance(each, str) and " " in each for each in answers or ())
        self._gap = " " if is_spaced else ""
        if self._role == "labels":
            self._name_labels(problem, answers)
        return self

    def _problem(self, X: Any, y: Any) -> Problem:
        return resolve(X, **self._reading, **({self._role: y} if self._role else {}))

    @property
    def _layout(self) -> dict[str, Any]:
        """The settings that say how new data are read."""
        return {k: v for k, v in self._reading.items() if k in FileOptions.__struct_fields__}

    def _name_labels(self, problem: Problem, labels: Any) -> None:
        """A network's classes are text, and `predict` gives the caller's own labels back."""
        assert problem.data
        alphabet = problem.corpus.alphabet
        self._labels = {
            alphabet.classes[row.example.targets[-1] or 0]: labels[row.line - 1]
            for row in problem.open(problem.data, alphabet).rows(in_order=True)
            if isinstance(row.example, Example)
        }
        self._commonest = Counter(labels).most_common(1)[0][0]
        self.classes_ = np.unique(list(self._labels.values()))

    def predict(self, X: Any) -> NDArray[Any]:
        """An answer for each item, in the form that `y` had; of a language, the next symbol.

        An item with an unknown symbol gets the commonest label, or else None, with a warning.
        """
        check_is_fitted(self)
        if not any((data := Data.of("X", X)).read()):
            return np.empty(0, object)
        predicted = FilePredictions(Runner(self.network_, resolve(None, **self._layout)), data)
        answers = [self._answer(prediction) for _, prediction in predicted]
        if unknown := "\n".join(predicted.warnings()):
            warnings.warn(unknown, stacklevel=2)
        if self._is_listed and len({np.shape(answer) for answer in answers}) > 1:
            return np.fromiter(answers, object, len(answers))
        return np.array(answers)

    def _answer(self, prediction: Prediction | None) -> Any:
        if self._role == "labels":
            return self._labels[prediction.text] if prediction else self._commonest
        if prediction is None:
            return None
        steps: list[Any] = list(prediction.steps)
        if prediction.chance is None and steps:
            if self._is_whole:  # a fit is exact if the outputs round to the targets
                steps = np.floor(np.add(steps, 0.5)).tolist()
            steps = [step[0] if len(step) == 1 else step for step in steps]
            return steps if self._is_listed else steps[-1]
        return steps if self._is_listed else self._gap.join(steps)

    def score(self, X: Any, y: Any = None) -> float:
        """The share of items that are wholly right; of a language, minus the bits a step."""
        check_is_fitted(self)
        if self._role is None:
            result = score(self.network_, self._problem(X, None))
            return -result.data_bits / result.steps
        if y is None:
            raise InputError("this learner was fitted with `y`, so its score needs that too")
        given = {"held_out": X, f"held_out_{self._role}": y}
        alphabet = alphabet_for(self.network_)
        problem = replace(resolve(None, **given, **self._layout), network_alphabet=alphabet)
        return share_right(self.network_, problem.held_out, problem.held_out_unscorable)


def _role_of(X: Any, answers: Any, form: str | None) -> str:
    """The keyword of `evolve` that takes `y`. Labels recur, and rewritten words seldom do."""
    if not isinstance(answers, list):
        raise InputError("`y` is a list or an array, with an answer for each item")
    if form in get_args(Format):
        return "labels" if form == "labelled" else "targets"
    if any(isinstance(each, list) for each in answers):
        return "targets"
    kinds, items = len(set(answers)), rows_of(X, "X")[1]
    if kinds <= 2:
        return "labels"
    if all(isinstance(each, str) for each in answers):
        return "labels" if 2 * kinds <= len(set(items)) else "targets"
    steps = (step for item in items if isinstance(item[0], tuple) for step in item[0])
    if any(not isinstance(step, str) for step in steps):
        readings = {'format="labelled"': "classes", 'format="sequences"': "the last step's number"}
        raise ambiguous("`y` could be classes, or numbers", None, readings)
    return "labels"
