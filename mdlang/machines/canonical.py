"""One form for machines that differ in nothing that their text can say."""

from dataclasses import replace

from mdlang.machines.machine import Affine, Answer, Compare, Guard, Machine, Move


def canonical(machine: Machine) -> Machine:
    """Moves and outputs by state, only the amounts that it uses, sorted, and no idle updates.

    A machine that has this form is itself the result, so that errors name the caller's objects.
    """
    counters, place = len(machine.counters), {state: n for n, state in enumerate(machine.states)}
    updates = {form for move in machine.moves for form in move.update}
    used = {n for form in updates for n, f in enumerate(form.factors) if f and n >= counters}
    amounts = sorted(used, key=lambda n: machine.amounts[n - counters])
    kept = [*range(counters), *amounts]
    idle = tuple(Affine.of(n, len(kept)) for n in range(counters))

    def form(old: Affine) -> Affine:
        factors = (old.factors[n] if n < len(old.factors) else 0 for n in kept)
        return Affine(tuple(factors), old.constant)

    def answer(old: Answer) -> Answer:
        return form(old) if isinstance(old, Affine) else old

    def guard(old: Guard) -> Guard:
        return tuple(t._replace(form=form(t.form)) if isinstance(t, Compare) else t for t in old)

    def move(old: Move) -> Move:
        if not (old.guard or old.update or old.answer):
            return old
        update = tuple(map(form, old.update))
        said = old.answer and answer(old.answer)
        return replace(
            old, guard=guard(old.guard), update=() if update == idle else update, answer=said
        )

    moves = sorted(machine.moves, key=lambda each: place[each.source])
    outputs = sorted(machine.outputs, key=lambda each: place[each.state])
    tidy = replace(
        machine,
        moves=tuple(map(move, moves)),
        outputs=tuple(o._replace(answer=answer(o.answer), guard=guard(o.guard)) for o in outputs),
        tests=tuple((name, guard(tests)) for name, tests in machine.tests),
        amounts=tuple(machine.amounts[n - counters] for n in amounts),
    )
    return machine if tidy == machine else tidy
