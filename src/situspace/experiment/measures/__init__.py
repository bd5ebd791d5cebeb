"""What is read off a network for each evaluated sentence. Each adds columns to the scores."""

from situspace.experiment.measures import comprehension, truth_values

MEASURES = {
    "comprehension": comprehension.COMPREHENSION,
    "truth_values": truth_values.TRUTH_VALUES,
}
