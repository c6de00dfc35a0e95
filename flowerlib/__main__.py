"""`python -m flowerlib`."""

from flowerlib.cli import main

main()
