"""The state folder: one SQLite database with the frontier, the pages, the templates and the visit history."""

from rrspider.state.folder import State, open_states
from rrspider.state.pages import PageRow, Verdict

__all__ = ["PageRow", "State", "Verdict", "open_states"]
