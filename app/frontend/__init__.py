"""What runs in the browser, and how it and its data get there."""
