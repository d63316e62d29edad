"""The sections of the page for several columns."""
