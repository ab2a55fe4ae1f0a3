"""`python -m levelgate` is the `levelgate` command."""

from levelgate.cli import main

main()
