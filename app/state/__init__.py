"""A scene says what to show, and an analysis works it out. Nothing here knows Streamlit."""
