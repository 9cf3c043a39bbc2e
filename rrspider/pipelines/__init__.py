"""The item pipeline that turns pages into items."""

from rrspider.pipelines.wrapper import WrapperPipeline

__all__ = ["WrapperPipeline"]
