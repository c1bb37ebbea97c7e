"""Networks as native code, in two tiers made from one lowering of the activations.

`folded` compiles one network with its weights folded in. `general` compiles, for one task, a
scorer that takes any network as data.
"""

from mdlang.compiler.folded import CompiledNetwork
from mdlang.compiler.readings import read_outputs, step_bits
