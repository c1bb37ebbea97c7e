"""What a network's units do: traces and diagnostic classifiers. `plots` draws them."""

from mdlang.analysis.probing import Probe, probe
from mdlang.analysis.tracing import Trace, trace
