"""Which pages of a site share a template, decided page by page, and what each template is called."""

from rrspider.templates.naming import name_for
from rrspider.templates.profile import AKIN, ALIKE, UNLIKE, Profile, closest
from rrspider.templates.sketch import Sketch, sketch_of

__all__ = ["AKIN", "ALIKE", "UNLIKE", "Profile", "Sketch", "closest", "name_for", "sketch_of"]
