"""What the pages share: the server, the frame around them, controls, messages and drawings."""
