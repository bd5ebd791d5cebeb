"""Results that know what made them: stamps, the shelf of trained models, and archives."""
