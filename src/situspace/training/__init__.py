"""This package trains networks. It holds the loop, the schedule, two engines and checkpoints."""
