"""What the Snakefile and the rules' scripts need in order to run."""
