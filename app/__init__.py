"""The dashboard and the command line. They show what ``uqcore`` computes."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
#: Holds sample_data/ and .streamlit/: this package once installed, and its parent in a clone.
ASSETS = _PACKAGE if (_PACKAGE / "sample_data").is_dir() else _PACKAGE.parent
