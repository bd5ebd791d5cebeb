"""The command `bench` times the training engines, or the stages before training."""
