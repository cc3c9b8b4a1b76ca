"""The page that tells a model's owner how good it is, and what would make it better."""

REPORT = "report.html"
REPORT_SECONDS = 2.0  # What a run's budget keeps back for it.
