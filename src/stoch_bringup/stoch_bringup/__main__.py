"""`python -m stoch_bringup` is the `stoch` command."""

from stoch_bringup.cli import main

main()
