"""Reference distributions, and the Lab's seeded experiments."""
