"""PyTorch is optional."""

from importlib.util import find_spec

from mdlang.errors import InputError


def require_torch() -> None:
    if find_spec("torch") is None:
        raise InputError(
            "this needs PyTorch, which is not installed",
            mend="install mdlang's torch extra, or run: pip install torch",
        )
