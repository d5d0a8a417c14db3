"""What is to be estimated: item sets, a population, and the map from free parameters."""
