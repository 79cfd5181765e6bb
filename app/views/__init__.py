"""The pages, one module each, and their larger sections."""
