"""Generated and public inputs that several suites share."""
