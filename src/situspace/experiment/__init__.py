"""What is asked of a network: its sentences, what it is taught, and what is read off it."""
