"""The tabs of the Groups page."""
