"""One schema across sites: which of a template's columns holds each field that a user asks for."""

from rrspider.fields.asked.choosing import choose
from rrspider.fields.asked.columns import Choice, project

__all__ = ["Choice", "choose", "project"]
