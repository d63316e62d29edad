"""A fitted model as tables, Python code and formulas."""
