"""Penalised log-splines: log p(x) is a broken line, and each bend in it has a cost."""
