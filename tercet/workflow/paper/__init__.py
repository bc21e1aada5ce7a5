"""The first paper's comparisons: its methods, measures, simulations and slider baselines."""
