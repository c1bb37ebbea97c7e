"""One network with its weights folded in: slow to compile, and the quickest to run."""

from mdlang.compiler.arithmetic import Arithmetic, Constants, Held
from mdlang.compiler.kernel import ARGUMENTS, VECTOR_BYTES, Style
from mdlang.compiler.llvm import FLOATS, INT, Function
from mdlang.compiler.schedule import Schedule, as_float


def folded_ir(schedule: Schedule, style: Style) -> str:
    code = Function("run", ARGUMENTS)
    steps, inputs, goes_on, state, values, stride = code.arguments
    sums, count = Arithmetic(code, style.checks), len(schedule.remembered)
    checked, width = style.checks != "none", 1 + sums.has_radii
    slots = [state + n * VECTOR_BYTES for n in range(count * width + checked)]
    with code.loop(code.constant(INT, 0), steps) as step:
        kept = (goes_on + step * VECTOR_BYTES).load(FLOATS) > 0.0
        before = [kept.select(slot.load(FLOATS), 0.0) for slot in slots]
        if checked:
            sums.doubt.set(before[-1])
        cells = {
            schedule.units + n: Held(before[n], before[count + n] if sums.has_radii else sums.zero)
            for n in range(count)
        }
        fed = inputs + step * (schedule.inputs * VECTOR_BYTES)
        for n in range(schedule.inputs):
            cells[schedule.first_input + n] = Held((fed + n * VECTOR_BYTES).load(FLOATS), sums.zero)
        for operation in schedule.operations:
            kind, total = operation.kind, sums.begin(operation.kind)
            for source, weight in zip(operation.sources, operation.weights, strict=True):
                total = sums.add(
                    kind, total, cells[source], code.constant(FLOATS, as_float(weight))
                )
            constants = (code.constant(FLOATS, number) for number in Constants.of(operation))
            cells[operation.unit] = sums.finish(kind, total, *constants)
        after = [cells[unit][part] for part in range(width) for unit in schedule.remembered]
        for slot, value in zip(slots, [*after, sums.doubt.get()], strict=False):
            slot.store(value)
        row = [cells[unit].value for unit in schedule.keep]
        if checked:
            row = [
                v / float(schedule.scales[u] or 1) for u, v in zip(schedule.keep, row, strict=True)
            ]
            radii = [abs(cells[unit].radius) for unit in schedule.keep]
            doubt = sums.doubt.get()
            row += [doubt + radius for radius in radii] if style.each else [sum(radii, doubt)]
        for column, value in enumerate(row):
            (values + step * stride + column * VECTOR_BYTES).store(value)
    return code.finish()
