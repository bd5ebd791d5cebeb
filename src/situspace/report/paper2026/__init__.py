"""These tables and figures are the numbered ones of Brasoveanu & Dotlačil (2026)."""
