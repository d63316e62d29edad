"""Files to frames, and frames to observations."""
