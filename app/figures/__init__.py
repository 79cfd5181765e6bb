"""Results to ordinary charts and plain sentences."""
