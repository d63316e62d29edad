"""Speed, memory and accuracy, on generated data and the samples. Run `make benchmark`."""
