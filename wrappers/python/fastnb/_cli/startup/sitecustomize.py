"""Every Python of a job imports this as it starts, since `run` puts this folder first on PYTHONPATH.

That may be any version of Python, so this file keeps to the syntax that all of them read.
"""

import os
import sys

if sys.version_info >= (3, 10):  # noqa: UP036
    __import__("_fastnb_hook").install()

# Steps aside for the module that this one hides. If there is none, `site` ignores the ImportError.
sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
del sys.modules["sitecustomize"]
__import__("sitecustomize")
