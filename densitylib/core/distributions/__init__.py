"""The kinds of density, their wrappers and transforms, and their JSON."""
