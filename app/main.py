"""The app for ``streamlit run``, from a clone or from an installed package."""

import sys
from importlib import import_module
from pathlib import Path

import streamlit as st

# This folder is the package: "app" in a clone, "uq_explorer" once installed.
package = Path(__file__).resolve().parent
if str(package.parent) not in sys.path:
    sys.path.insert(0, str(package.parent))
app = st.App(**import_module(f"{package.name}.ui.server").parts())
if st.get_option("browser.gatherUsageStats"):
    sys.exit(
        "The settings in .streamlit/config.toml, which keep the app private, are not in force. "
        "Start it with uq-explorer, or from the folder that holds .streamlit."
    )
