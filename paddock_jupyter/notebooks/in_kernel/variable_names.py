"""Lists the user's variables with their types. It runs in the kernel, and on Python 3.9.

It looks only at each value's type, so it runs none of the user's code.
"""

import json
import sys
import types

_MOST_VARIABLES = 2000
_CODE = (types.ModuleType, types.FunctionType, types.BuiltinFunctionType, type)


def variable_names() -> str:
    shell = sys.modules["IPython"].get_ipython()
    hidden, found = shell.user_ns_hidden, []
    for name, value in list(shell.user_ns.items()):
        is_hidden = name.startswith("_") or (name in hidden and hidden[name] is value)
        if name.isidentifier() and not (is_hidden or issubclass(type(value), _CODE)):
            found.append([name, type(value).__name__])
    return json.dumps(found[-_MOST_VARIABLES:])
