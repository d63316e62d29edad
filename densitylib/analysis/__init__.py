"""What a fitted density can tell: diagnostics, intervals, unusual rows, groups, experiments."""
