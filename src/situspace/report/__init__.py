"""This package turns a run's results into tables, figures and one HTML page."""
