"""Streamlit asks a web service for this computer's address when a foreign page tries to connect."""

from streamlit import net_util


def stay_offline() -> None:
    """It has no setting against that. Without an address to compare, such a page is refused."""
    for lookup in ("get_external_ip", "get_internal_ip"):
        setattr(net_util, lookup, lambda: None)
