"""What leaves the app: scored rows, a script and a report."""
