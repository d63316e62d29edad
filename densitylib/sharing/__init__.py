"""The study, its links and their store, and exports."""
