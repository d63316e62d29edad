"""Seeded experiments that show how estimation works."""
