"""Networks as native code, from one lowering of the activations.

`native` runs one network. `general` compiles, for one task, a scorer that takes any as data.
"""

from mdlang.compiler.native import CheckedNetwork, CompiledNetwork
from mdlang.compiler.readings import read_outputs, step_bits
