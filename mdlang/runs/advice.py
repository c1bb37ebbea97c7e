"""What a run says where its result is poor or unfinished."""

import math
from collections.abc import Iterator

from mdlang.runs.result import Result
from mdlang.search.state import Standing

_TIE = 1.01
_LAST_SHARE, _GAIN = 0.25, 0.002  # of the candidates, and of the total bits


def advice(result: Result, standing: Standing) -> Iterator[str]:
    if result.verdict and result.verdict.verdict == "proved":
        return
    figures, is_softmax = result.bits_a_step, result.network.reading == "softmax"
    remedy = "try a longer --time, or more data"
    if result.network.reading == "normalised":
        remedy = "for real words try --set outputs=softmax --set code=compact; else a longer --time"
    if figures and figures.network == math.inf and not is_softmax:
        yield f"the network gives some held-out steps probability 0; {remedy}"
    elif figures and _TIE * figures.network >= max(figures.baselines.values()):
        yield f"the network beat no baseline, so it has learned next to nothing; {remedy}"
    elif figures and figures.network > _TIE * min(figures.baselines.values()):
        best = min(figures.baselines, key=figures.baselines.__getitem__)
        yield f"the {best} predicts better than the network; {remedy}"
    earlier = [e for e in standing.log if e.candidates <= (1 - _LAST_SHARE) * standing.candidates]
    before = earlier[-1].total_bits if earlier else math.inf
    is_cut = result.stopped in ("time", "candidates")
    if is_cut and before - result.total_bits > max(1, _GAIN * result.total_bits):
        how = "--resume and a larger" if result.folder else "a larger"
        yield f"the search was still gaining when it stopped; go on with {how} --{result.stopped}"
