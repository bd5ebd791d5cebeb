"""Results know what made them. This package has their stamps, their store and their archives."""
