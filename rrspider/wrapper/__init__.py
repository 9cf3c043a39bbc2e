"""RoadRunner: infers a union-free regular expression from pages of one template, and reads pages with it."""

from rrspider.fields import Data, Field
from rrspider.wrapper.api import Wrapper
from rrspider.wrapper.model import Model, Reading

__all__ = ["Data", "Field", "Model", "Reading", "Wrapper"]
