"""Charts of several columns."""
