"""The one module that touches llvmlite: building vector code, and compiling it.

Vectors have a fixed number of lanes. LLVM splits them to the host's width, and with no fast-math
flags it neither reorders nor fuses, so every processor computes the same bits.
"""

import os
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

from llvmlite import binding, ir

LANES = 8
Operand: TypeAlias = "Value | float"

FLOAT = ir.DoubleType()
INT = ir.IntType(64)
FLOATS = ir.VectorType(FLOAT, LANES)
INTS = ir.VectorType(INT, LANES)
SINGLE = ir.FloatType()
SMALL_INT = ir.IntType(32)
_FLAGS = ir.VectorType(ir.IntType(1), LANES)
_SAME_WIDTH = ((FLOAT, INT), (INT, FLOAT), (SINGLE, SMALL_INT), (SMALL_INT, SINGLE))


def vector(element: Any, lanes: int) -> Any:
    return ir.VectorType(element, lanes)


class Value:
    """A scalar or vector of floats, integers or flags. Operators emit instructions."""

    def __init__(self, code: "Function", raw: Any) -> None:
        self.code = code
        self.raw = raw

    @property
    def _element(self) -> Any:
        return getattr(self.raw.type, "element", self.raw.type)

    def _unary(self, name: str) -> "Value":
        suffix = f"v{self.raw.type.count}{self._element.intrinsic_name}"
        return self.code.intrinsic(f"llvm.{name}.{suffix}", self.raw.type, self.raw)

    def _with(self, other: Operand) -> Any:
        return other.raw if isinstance(other, Value) else ir.Constant(self.raw.type, other)

    def _apply(self, name: str, other: Operand) -> "Value":
        name = "f" + name if self._element in (FLOAT, SINGLE) else name
        return Value(self.code, getattr(self.code.builder, name)(self.raw, self._with(other)))

    def _compare(self, relation: str, other: Operand) -> "Value":
        """False where either side is NaN."""
        builder = self.code.builder
        compare = builder.fcmp_ordered if self._element in (FLOAT, SINGLE) else builder.icmp_signed
        return Value(self.code, compare(relation, self.raw, self._with(other)))

    def __add__(self, other: Operand) -> "Value":
        return self._apply("add", other)

    def __sub__(self, other: Operand) -> "Value":
        return self._apply("sub", other)

    def __mul__(self, other: Operand) -> "Value":
        return self._apply("mul", other)

    def __truediv__(self, other: Operand) -> "Value":
        return self._apply("div", other)

    def __mod__(self, other: int) -> "Value":
        return self._apply("srem", other)

    def __lshift__(self, other: int) -> "Value":
        return self._apply("shl", other)

    def __rshift__(self, other: int) -> "Value":
        return self._apply("ashr", other)

    def __and__(self, other: Operand) -> "Value":
        return self._apply("and_", other)

    def __or__(self, other: Operand) -> "Value":
        return self._apply("or_", other)

    def __lt__(self, other: Operand) -> "Value":
        return self._compare("<", other)

    def __le__(self, other: Operand) -> "Value":
        return self._compare("<=", other)

    def __gt__(self, other: Operand) -> "Value":
        return self._compare(">", other)

    def equals(self, other: Operand) -> "Value":
        return self._compare("==", other)

    def select(self, yes: Operand, no: Operand) -> "Value":
        """Of a vector of flags: floats from `yes` where it is set, from `no` elsewhere."""
        sides = [
            s.raw if isinstance(s, Value) else ir.Constant(self.code.floats, s) for s in (yes, no)
        ]
        return Value(self.code, self.code.builder.select(self.raw, *sides))

    def floor(self) -> "Value":
        return self._unary("floor")

    def sqrt(self) -> "Value":
        return self._unary("sqrt")

    def __abs__(self) -> "Value":
        return self._unary("fabs")

    def reinterpret(self) -> "Value":
        """The same bits: floats as integers, or integers as floats."""
        other = vector(dict(_SAME_WIDTH)[self._element], self.raw.type.count)
        return Value(self.code, self.code.builder.bitcast(self.raw, other))

    def truncate(self) -> "Value":
        return Value(self.code, self.code.builder.fptosi(self.raw, INTS))

    def as_number(self) -> "Value":
        """A flag as 0 or 1."""
        return Value(self.code, self.code.builder.zext(self.raw, INT))

    def shuffle(self, lanes: Sequence[int]) -> "Value":
        order = ir.Constant(vector(SMALL_INT, len(lanes)), list(lanes))
        return Value(self.code, self.code.builder.shuffle_vector(self.raw, self.raw, order))

    def spread(self) -> "Value":
        """A scalar in every lane."""
        empty = ir.Constant(vector(self.raw.type, 1), ir.Undefined)
        first = self.code.builder.insert_element(empty, self.raw, SMALL_INT(0))
        return Value(self.code, first).shuffle([0] * self.code.floats.count)

    def folded(self, lanes: int) -> "Value":
        """Its halves added, until that many lanes are left."""
        half = self.raw.type.count // 2
        if half < lanes:
            return self
        return (self.shuffle(range(half)) + self.shuffle(range(half, 2 * half))).folded(lanes)

    def total(self) -> "Value":
        """The sum of the lanes, pairwise in a fixed order."""
        return Value(self.code, self.code.builder.extract_element(self.folded(1).raw, SMALL_INT(0)))

    def load(self, kind: Any) -> "Value":
        """Of an integer: what lies at that address."""
        pointer = self.code.builder.inttoptr(self.raw, kind.as_pointer())
        return Value(self.code, self.code.builder.load(pointer, align=4))

    def store(self, value: "Value") -> None:
        pointer = self.code.builder.inttoptr(self.raw, value.raw.type.as_pointer())
        self.code.builder.store(value.raw, pointer, align=4)

    def gather(self, offsets: "Value") -> "Value":
        """Of an address: for each lane, the double that many bytes further on."""
        pointers = ir.VectorType(FLOAT.as_pointer(), LANES)
        return self.code.intrinsic(
            f"llvm.masked.gather.v{LANES}f64.v{LANES}p0",
            FLOATS,
            self.code.builder.inttoptr((self.spread() + offsets).raw, pointers),
            SMALL_INT(8),
            ir.Constant(_FLAGS, 1),
            ir.Constant(FLOATS, 0.0),
        )


class Variable:
    def __init__(self, first: Value) -> None:
        self._code = first.code
        self._slot = first.code.reserve(first.raw.type)
        self.set(first)

    def get(self) -> Value:
        return Value(self._code, self._code.builder.load(self._slot))

    def set(self, value: Value) -> None:
        self._code.builder.store(value.raw, self._slot)


class Function:
    """A function being written. It takes integers, addresses among them, and returns nothing.

    `floats` is the type of the vectors that it computes with.
    """

    def __init__(self, name: str, arguments: Sequence[str], floats: Any = FLOATS) -> None:
        self.name, self.floats = name, floats
        self.module = ir.Module(name)
        signature = ir.FunctionType(ir.VoidType(), [INT] * len(arguments))
        function = ir.Function(self.module, signature, name)
        for argument, label in zip(function.args, arguments, strict=True):
            argument.name = label
        self.arguments = [Value(self, argument) for argument in function.args]
        self.builder = ir.IRBuilder(function.append_basic_block("entry"))

    def constant(self, kind: Any, number: float | list[int]) -> Value:
        return Value(self, ir.Constant(kind, number))

    def intrinsic(self, name: str, result: Any, *arguments: Any) -> Value:
        signature = ir.FunctionType(result, [argument.type for argument in arguments])
        function = self.module.globals.get(name) or ir.Function(self.module, signature, name)
        return Value(self, self.builder.call(function, arguments))

    def reserve(self, kind: Any, count: int = 1) -> Any:
        entry = ir.IRBuilder(self.builder.function.entry_basic_block)
        entry.position_at_start(entry.block)
        slot = entry.alloca(kind, count)
        self.builder.position_at_end(self.builder.block)
        return slot

    def scratch(self, vectors: int) -> Value:
        """The address of room for some vectors."""
        return Value(self, self.builder.ptrtoint(self.reserve(FLOATS, vectors), INT))

    def label(self, name: str) -> Any:
        return self.builder.append_basic_block(name)

    def place(self, label: Any) -> None:
        self.builder.position_at_end(label)

    def jump(self, label: Any) -> None:
        self.builder.branch(label)

    def switch(self, value: Value, labels: dict[int, Any], otherwise: Any) -> None:
        switch = self.builder.switch(value.raw, otherwise)
        for number, label in labels.items():
            switch.add_case(INT(number), label)

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        with self.builder.if_then(condition.raw):
            yield

    def leave_unless(self, condition: Value) -> None:
        with self.builder.if_then(self.builder.not_(condition.raw)):
            self.builder.ret_void()

    @contextmanager
    def loop(self, first: Value, stop: Value, stride: int = 1) -> Iterator[Value]:
        counter = Variable(first)
        test, body, after = self.label("test"), self.label("body"), self.label("after")
        self.jump(test)
        self.place(test)
        now = counter.get()
        self.builder.cbranch((now < stop).raw, body, after)
        self.place(body)
        yield now
        counter.set(now + stride)
        self.jump(test)
        self.place(after)

    def finish(self) -> str:
        self.builder.ret_void()
        return str(self.module)


def chosen_processor() -> str | None:
    """Another processor to compile for, such as `x86-64` or `haswell`."""
    return os.environ.get("MDLANG_CPU")


class MachineCode:
    """Compiled IR. `address` is valid while this object lives."""

    def __init__(self, source: str, name: str, optimise: bool) -> None:
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        chosen = chosen_processor()
        machine = binding.Target.from_default_triple().create_target_machine(
            cpu=chosen or binding.get_host_cpu_name(),
            features="" if chosen else binding.get_host_cpu_features().flatten(),
            opt=2 if optimise else 0,
        )
        context = binding.create_context()
        module = binding.parse_assembly(source, context)
        module.triple = machine.triple
        module.verify()
        if optimise:
            passes = binding.create_new_module_pass_manager()
            passes.add_sroa_pass()
            passes.add_simplify_cfg_pass()
            builder = binding.create_pass_builder(machine, binding.PipelineTuningOptions())
            passes.run(module, builder)
        engine = binding.create_mcjit_compiler(module, machine)
        # Held outside this object, since the collector frees a cycle's members in any order.
        # At exit, Numba's hooks in llvmlite may be gone, and there is no need to free anything.
        weakref.finalize(self, _free, engine, context).atexit = False
        engine.finalize_object()
        self.address: int = engine.get_function_address(name)


def _free(engine: Any, context: Any) -> None:
    """The engine must go before the context that its module lives in."""
    engine.close()
    context.close()


def emit_call(builder: Any, address: Any, argument: Any) -> None:
    """In another compiler's IR builder, call machine code that takes one address."""
    signature = ir.FunctionType(ir.VoidType(), [INT])
    builder.call(
        builder.inttoptr(address, signature.as_pointer()), [builder.ptrtoint(argument, INT)]
    )
