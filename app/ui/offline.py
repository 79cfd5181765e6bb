"""Streamlit asks a web service for this computer's address when a foreign page tries to connect."""

from streamlit import net_util


def stay_offline() -> None:
    """It has no setting against that. Without an address to compare, such a page is refused."""
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None
