"""The study file, its upgrades, its one writer and its backups."""
