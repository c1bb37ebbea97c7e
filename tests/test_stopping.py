"""The rule by which a run with no budget stops."""

import pytest

from mdlang.config import tasks
from mdlang.config.search import SearchSettings
from mdlang.network import Code
from mdlang.search import schedule, tuning
from mdlang.search.driver import Budget, Search
from mdlang.search.plan import Prior, make_plan
from mdlang.search.state import Found, Outcome


class ScriptedWorkers:
    """Each epoch ends with the total bits that a script gives for its number."""

    clock, waiting_for = "monotonic", "start"

    def __init__(self, script):
        self.script = script

    def warm_up(self):
        return None

    def submit(self, job, epoch, cut):
        best = Found(0, self.script(epoch.number), ())
        return Outcome(epoch.length, epoch.island, b"", best, (), 0.0)

    def wait(self, pending, seconds):
        return pending


def epochs_run(script, budget):
    corpus = tasks.Counting("a^n b^n").build().sample(10, 1)
    plan = make_plan(corpus, [Prior(Code(), "normalised")], SearchSettings(), 1)
    search = Search(plan, schedule.begin(plan), budget, ScriptedWorkers(script))
    for _ in search:
        pass
    assert search.reason == "settled"
    return search.state.queue[0].number


@pytest.mark.parametrize(
    ("script", "budget", "expected"),
    [
        (lambda n: 500, Budget(), 1 + tuning.PATIENT_EPOCHS),
        (lambda n: 500 - n / 1000, Budget(), 1 + tuning.PATIENT_EPOCHS),
        (lambda n: 500 - 2 * min(n, 9), Budget(), 10 + tuning.PATIENT_EPOCHS),
        (lambda n: 500 - 2 * min(n, 99), Budget(), 200),
        (lambda n: 500, Budget(target=1), 1 + 10 * tuning.PATIENT_EPOCHS),
    ],
    ids=["no gain", "under a bit", "an early gain", "a late gain", "a target"],
)
def test_it_waits_as_long_as_the_last_whole_bit_took(script, budget, expected):
    assert epochs_run(script, budget) == expected
