"""Posteriors: exact ones as rows arrive, and three ways to approximate the others."""
