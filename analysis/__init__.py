"""A Graph in, numbers out. No I/O."""

from hubwalk.analysis.authority import Hits, hits
from hubwalk.analysis.ranking import Ranking, Score
from hubwalk.analysis.surfer import pagerank
from hubwalk.core.graph import Graph

__all__ = ["Graph", "Hits", "Ranking", "Score", "hits", "pagerank"]
