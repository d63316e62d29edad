"""One density for each level of a label column, and what follows from them."""
