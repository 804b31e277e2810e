"""A dataset's make-up and history, as numbers and as one HTML file."""

from goldset.report.summary import Report, Run, Stage

__all__ = ["Report", "Run", "Stage"]
