"""One method a file, and the registry that names them."""
