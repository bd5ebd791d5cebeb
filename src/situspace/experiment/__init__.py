"""This package defines a network's task: its sentences, its targets and how it is measured."""
