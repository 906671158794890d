"""The commands, one module each, with its help as the docstring and with `register` and `run`.

cldfbench imports them on every call, so they import the library lazily.
"""

import sys

from ..cli_util import silence_startup_interrupt

# cldfbench imports the commands of all its plugins before it runs one.
if any(argument.startswith("roboborrow") for argument in sys.argv[1:]):
    silence_startup_interrupt()
