# Further tables and figures, one on each line. docs/architecture.md shows how to add one.
# `maker` is a function in this package, and `needs` names the tables of the run that it reads.
