"""What limits a model: its rows, its features or its family."""
