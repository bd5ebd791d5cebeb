"""This package opens older formats, and the release of the 2026 paper's authors."""
