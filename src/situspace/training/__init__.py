"""The training loop, its schedule, its two engines and its files."""
