"""The dashboard and the command line. They show what ``uqcore`` computes."""
