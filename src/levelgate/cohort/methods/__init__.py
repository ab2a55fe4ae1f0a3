"""The ways to turn a tube into features: one module each, named as in the settings."""
