"""Posteriors: sequential conjugate updating, and Laplace, variational and MCMC approximations."""
