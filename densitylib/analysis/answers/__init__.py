"""Questions put to a fitted density, with intervals, and the rows that it finds unusual."""
