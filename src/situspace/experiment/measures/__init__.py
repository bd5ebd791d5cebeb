"""What is read off a network for each evaluated sentence. Each adds columns to the scores."""

from situspace.experiment.measures import comprehension

MEASURES = {
    "comprehension": comprehension.COMPREHENSION,
}
