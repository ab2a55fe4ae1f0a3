# For `snakemake --software-deployment-method conda`, run from the top of a checkout.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - pip:
      # Snakemake reads this file from .snakemake/conda, so this path is the checkout.
      - --editable ../..
