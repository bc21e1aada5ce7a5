"""The functions and classes that `import tercet` offers for whole jobs."""
