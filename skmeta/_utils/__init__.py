"""Private helpers that every other folder may import."""
