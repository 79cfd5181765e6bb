"""The script that Streamlit runs, from a clone or from an installed package."""

import sys
from importlib import import_module
from pathlib import Path

# This folder is the package: "app" in a clone, "uq_explorer" once installed.
package = Path(__file__).resolve().parent
if str(package.parent) not in sys.path:
    sys.path.insert(0, str(package.parent))
import_module(f"{package.name}.shell").run(sys.argv[1:])
