"""Grammar, events, logical forms, hold-out patterns and competitors."""
