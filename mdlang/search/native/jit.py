"""How the search's functions are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit, types
from numba.core import ir
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import NopythonRewrites
from numba.extending import intrinsic

from mdlang.compiler.llvm import emit_call
from mdlang.search.native.cache import cached

Compiled = TypeVar("Compiled", bound=Callable[..., Any])
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_SOURCES = (
    "search/native/*.py",
    *(f"search/merging/{name}.py" for name in ("folding", "walking")),
    "search/products/kernels.py",
    *(f"search/{name}.py" for name in ("genes", "menu", "tuning")),
    *("compiler/llvm.py", "compiler/program.py", "limits.py", "network.py"),
    *("codes/compact.py", "codes/parts/*.py"),
)


def native(function: Compiled) -> Compiled:
    """Callable from native code only, and compiled once, not once for each constant argument.

    In the annealer of tables no index may be negative.
    """
    compiled = njit(function, no_cpython_wrapper=True, pipeline_class=_ForLinking, **_OPTIONS)
    template = compiled.get_call_template
    compiled.get_call_template = lambda arguments, keywords: template(
        tuple(map(types.unliteral, arguments)), keywords
    )
    return cast(Compiled, compiled)


def entry(function: Compiled) -> Compiled:
    """Callable from Python, and cached on disk."""
    folder = function.__module__.removeprefix("mdlang.").rpartition(".")[0].replace(".", "/")
    sources = (*_SOURCES, f"{folder}/*.py") if folder.endswith("/native") else _SOURCES
    return cast(Compiled, cached(njit(function, nogil=True, **_OPTIONS), sources))


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([*map(_unsigned, index)])
    return types.uintp if isinstance(index, types.Integer) else index


@register_pass(mutates_CFG=False, analysis_only=False)
class _NoWrapping(FunctionPass):  # type: ignore[misc]
    """Numba tests each signed index for counting from the end, which takes a quarter of a walk."""

    _name = "mdlang_no_wrapping"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for use, call in [*state.calltypes.items()]:
            is_indexing = isinstance(use, ir.SetItem) or getattr(use, "op", "") == "getitem"
            if is_indexing and isinstance(call.args[0], types.Array):
                array, index, *value = call.args
                del state.calltypes[use]
                state.calltypes[use] = call.replace(args=(array, _unsigned(index), *value))
        return True


class _ForLinking(Compiler):  # type: ignore[misc]
    """Leaves optimising and machine code to the entry that links the function in.

    Numba would do both for each function, with all that it calls, at every level of calls.
    """

    def define_pipelines(self) -> Any:
        library = self.state.targetctx.codegen().create_library(self.state.func_id.func_qualname)

        def set_aside() -> None:
            library._shared_module = library._final_module.clone()
            for module, linkage in (
                (library._shared_module, "linkonce_odr"),
                (library._final_module, "available_externally"),  # for which no code is emitted
            ):
                for function in module.functions:
                    if not function.is_declaration:
                        function.linkage = linkage

        if hasattr(library, "_shared_module"):
            library._optimize_final_module = set_aside
            library._optimize_functions = lambda module: None
            self.state.library = library
        (pipeline,) = super().define_pipelines()
        if self.state.func_id.modname.startswith("mdlang.search.tables."):
            pipeline.add_pass_after(_NoWrapping, NopythonRewrites)
            pipeline.finalize()
        return [pipeline]


def _call(_: Any, address: Any, record: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        emit_call(builder, *arguments)

    return types.void(types.int64, record), emit


def _bit_length(_: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        zeros = builder.ctlz(arguments[0], context.get_constant(types.boolean, False))
        return builder.sub(context.get_constant(types.int64, 64), zeros)

    return types.int64(types.int64), emit


def _float_bits(_: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(types.int64))

    return types.int64(types.float64), emit


def _bits_float(_: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(types.float64))

    return types.float64(types.int64), emit


float_bits: Callable[[float], int] = intrinsic(_float_bits)
bits_float: Callable[[int], float] = intrinsic(_bits_float)
call: Callable[[int, Any], None] = intrinsic(_call)
bit_length: Callable[[int], int] = intrinsic(_bit_length)
