"""Almoner tells a charity whom to write to."""

from scoring.errors import AlmonerError
from scoring.release import VERSION as __version__  # noqa: N811
from scoring.workspace import Workspace
lazy from scoring.models.classifier import ScorecardClassifier

__all__ = ["AlmonerError", "ScorecardClassifier", "Workspace", "__version__"]
