import signal
from contextlib import contextmanager

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def runnable():
    """Compile for another x86 processor, where this one can run its code."""

    @contextmanager
    def compile_for(cpu):
        from llvmlite import binding

        if not binding.get_host_cpu_features().get("avx2"):
            pytest.skip("this processor cannot run AVX2 code")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("MDLANG_CPU", cpu)
            yield

    return compile_for


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save
