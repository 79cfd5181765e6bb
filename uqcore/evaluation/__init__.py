"""What held-out rows say about a model, and what to do about it."""
