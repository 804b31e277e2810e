"""Rules, a judge for what no rule can check, and statistics. Importing it loads pydantic and little else."""

from goldset.grading.guarding import guard
from goldset.grading.replay import Replay
from goldset.grading.rules import grade

__all__ = ["Replay", "grade", "guard"]
