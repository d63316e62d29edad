"""Named families, fitted by maximum likelihood."""
