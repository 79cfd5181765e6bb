"""A scene says what to show; a stage works it out. Neither knows Streamlit."""
