"""Intervals, standard errors, goodness of fit and posteriors."""
