"""This package reads what people write, and writes what the workflow stores."""
