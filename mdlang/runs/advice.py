"""What a run says where its result is poor or unfinished."""

import math
from collections.abc import Iterator

from mdlang.interface.alphabet import Alphabet
from mdlang.runs.result import Result
from mdlang.scoring.marking import Accuracy
from mdlang.scoring.ranking import BitsAStep
from mdlang.search.state import Standing

_TIE = 1.01
_OVERFIT = 0.1  # of accuracy, lost from the training data to the held-out data
_LAST_SHARE, _GAIN = 0.25, 0.002  # of the candidates, and of the total bits


def advice(result: Result, standing: Standing, alphabet: Alphabet) -> Iterator[str]:
    if result.verdict and result.verdict.verdict == "proved":
        return
    if result.accuracy:
        yield from _on_targets(result.accuracy, alphabet)
    elif result.bits_a_step:
        yield from _on_strings(result.bits_a_step, result.network.reading == "softmax")
    earlier = [e for e in standing.log if e.candidates <= (1 - _LAST_SHARE) * standing.candidates]
    before = earlier[-1].total_bits if earlier else math.inf
    is_cut = result.stopped in ("time", "candidates")
    if is_cut and before - result.total_bits > max(1, _GAIN * result.total_bits):
        how = "--resume and a larger" if result.folder else "a larger"
        yield f"the search was still gaining when it stopped; go on with {how} --{result.stopped}"


def _on_strings(figures: BitsAStep, is_softmax: bool) -> Iterator[str]:
    remedy = "try a longer --time, or more data"
    if not is_softmax:
        remedy = "for real words try --set outputs=softmax --set code=compact; else a longer --time"
    if figures.network == math.inf and not is_softmax:
        yield f"the network gives some held-out steps probability 0; {remedy}"
    elif _TIE * figures.network >= max(figures.baselines.values()):
        yield f"the network beat no baseline, so it has learned next to nothing; {remedy}"
    elif figures.network > _TIE * min(figures.baselines.values()):
        best = min(figures.baselines, key=figures.baselines.__getitem__)
        yield f"the {best} predicts better than the network; {remedy}"


def _on_targets(accuracy: Accuracy, alphabet: Alphabet) -> Iterator[str]:
    more = "more labelled strings, short ones too" if alphabet.labelled else "more examples"
    if alphabet.numeric and accuracy.training < 1:
        yield (
            "no exact rule was found; try a longer --time or, if the targets are noisy, "
            "judge by the mean squared error that `score --held-out` gives"
        )
    elif accuracy.training < 1 and accuracy.training <= accuracy.baseline.training:
        yield f"the network does no better than the baseline; try a longer --time, or {more}"
    elif accuracy.training - accuracy.fairest > _OVERFIT:
        yield f"the network does far worse on the held-out data; train on {more} like those"
