"""Everyday files, all made up. Importing a module registers its scenes."""

from scenes import columns, rows
from scenes.scene import SCENES

__all__ = ["SCENES", "columns", "rows"]
