"""The experiments of the Lab page."""
