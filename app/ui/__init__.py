"""What the pages share: one visitor's workspace, and widgets bound to its scene."""
