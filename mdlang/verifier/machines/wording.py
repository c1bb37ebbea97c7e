"""An invariant of machines, in their own names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from flint import fmpq_mat

from mdlang.machines.machine import Affine, Configuration, Machine
from mdlang.parts.split import STUCK, Split, state_written
from mdlang.verifier.machines.joint import Joint, Location
from mdlang.verifier.machines.points import Points
from mdlang.verifier.verdict import control_written, one_word, sum_written


def invariant(joint: Joint, split: Split, reached: Mapping[Location, Points]) -> tuple[str, ...]:
    """A line for each state of the task and top of its stack, with those of the network."""
    theirs = {name for number, name in joint.names if number}
    names = [f"task.{name}" if not n and name in theirs else name for n, name in joint.names]
    groups: dict[tuple[str, str], list[tuple[Location, Points]]] = defaultdict(list)
    for location, points in reached.items():
        if location.memory is not None:
            own, *held = joint.configurations(location, next(points.corners()))
            where = control_written(own.state)
            if joint.task.machine.stack and own.state != joint.task.dead_end:
                where += f", {one_word(own.stack[0])} on top" if own.stack else ", none open"
            groups[where, ", ".join(map(_standing, split.machines, held))].append(
                (location, points)
            )
    lines = [
        f"{joint.machines[n].stack} is tracked beside the task's stack, at every depth"
        for group, _ in joint.stacks
        for n in group[1:]
    ]
    for (where, standing), members in groups.items():
        sets = [points for _, points in members]
        forms = dict.fromkeys(joint.forms(members[0][0].states))
        facts = [standing, *_equations(sets, names), *_bounds(sets, [*forms], names)]
        lines.append(f"{where}: {', '.join(dict.fromkeys(facts))}")
    return tuple(lines)


def _standing(machine: Machine, at: Configuration) -> str:
    facts = [state_written(machine, at.state)]
    for name, next_out, where in (
        (machine.stack, at.stack, "on top"),
        (machine.queue, at.queue, "in front"),
    ):
        if name and at.state != STUCK:
            facts.append(
                f"{name} " + (f"has {one_word(next_out[0])} {where}" if next_out else "is empty")
            )
    return ", ".join(facts)


def _equations(sets: Sequence[Points], names: Sequence[str]) -> Iterator[str]:
    """Each column that earlier ones determine."""
    rows = [[1, *corner] for points in sets for corner in points.corners()]
    reduced, rank = fmpq_mat(rows).rref()
    basis = reduced.tolist()[:rank]
    pivots = [next(n for n, x in enumerate(row) if x) for row in basis]
    words = ["", *names]
    for column, name in enumerate(names, 1):
        if column not in pivots:
            terms = [(row[column], words[pivot]) for pivot, row in zip(pivots, basis, strict=True)]
            yield f"{name} = {sum_written(terms)}"


def _bounds(sets: Sequence[Points], forms: Sequence[Affine], names: Sequence[str]) -> Iterator[str]:
    for form in forms:
        lows, highs = zip(
            *(points.range(form._replace(constant=0)) for points in sets), strict=True
        )
        written = sum_written([*zip(form.factors, names, strict=True)])
        if None in lows or len({*lows, *highs}) > 1:
            if None not in lows:
                yield f"{written} >= {min(lows)}"
            if None not in highs:
                yield f"{written} <= {max(highs)}"
